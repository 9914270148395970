// Package relational checks Alloy text and lowers it to the core language.
//
// It has two entry points. [NewContracts] reads formulas about a [World] that
// its caller declares, with mathematical integers and a state before and after
// a call. [LoadModel] reads a standalone model with the meaning that it has in
// the Alloy Analyzer.
package relational
