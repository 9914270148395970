// Package testera tests Go code on every input up to a bound, under plain go test.
//
// [Check] runs a function against a contract, and [All] ranges over the values
// that a contract allows. A contract is a list of options, most of which hold a
// formula in Alloy's syntax. They are the directives of the testera command,
// and run on the same engine. The preds and funs in the .als files of the
// test's directory can be called; //testera: comments are not read.
//
// # Parameters and results
//
// An input has one type, In. If that is a struct with no methods, and no option
// is about it, its fields are the parameters, and formulas use their names.
// Otherwise it is the one parameter, and is called this. A first parameter
// called this is the receiver, which is never nil.
//
// A result is called result, but the fields of an unnamed struct are results of their own.
package testera
