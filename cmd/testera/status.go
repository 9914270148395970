package main

import "fmt"

// status is an exit status. A command that has printed its results returns one
// as its error; any other error is printed, and means unchecked.
type status int

const (
	passed     status = iota // every input up to the bound was run and passed
	failed                   // a counterexample
	unchecked                // usage, build error, bad contract, vacuous pre-condition, no target
	incomplete               // time limit or interrupt
)

func (s status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }
