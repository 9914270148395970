// Package corpus stores inputs as JSON, and sets of them as JSON Lines.
//
// An input is an object with a key for the receiver and each parameter. Values
// nest as they would under encoding/json, with unexported fields too. Keys that
// start with $ appear only where that would lose something:
//
//	{"$id": 1, "key": 2}                  a struct that several pointers, or an interior one, point at
//	{"$id": 1, "$value": 2}               any other such value but a pointer
//	{"$id": 1, "$pointer": ...}           such a pointer
//	{"$ref": 1}                           a pointer to it
//	{"$to": null}                         a pointer to something that can be nil itself
//	{"$type": "*leaf", "$value": ...}     an interface; an any that holds an int, string or bool is bare
//	{"$elements": [1], "$spare": 2}       a slice with spare capacity, or one that is empty but not nil
//	{..., "$window": 1, "$offset": 0}     a slice on the storage of another
//	{"$bytes": "/w=="}                    a string that is not UTF-8, in base 64
//	{"$go": "cmp.Less"}                   the value of an expression in a domain
//	{"$opaque": "func"}                   a value of which only a description is known
//	"$owners": [{"$type": ..., "$value": ...}]  in the input: objects that only interior pointers reach
//
// A set is an array of keys. A map is an object if its keys are plain strings,
// and an array of pairs otherwise. NaN and the infinities are the strings
// "NaN", "+Inf" and "-Inf".
//
// The text depends on the input alone, not on how its objects are numbered, but
// for the order of the entries of a map whose keys are pointers.
package corpus
