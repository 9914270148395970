// Package harness turns Go packages into worker binaries.
package harness

import (
	"context"
	"errors"
)

// Options say what to build. The zero value builds the targets that contracts name.
type Options struct {
	Tags        string
	Race, Cover bool
	// Debug keeps debug information, and leaves the package unoptimised.
	Debug bool
	// Type adds a target of that name, which generates values of the type.
	Type string
	// Methods adds the exported methods of Type, and the exported functions
	// whose first result is a Type or a pointer to one.
	Methods bool
	// Func adds a function or method as a target, even if it has no contract.
	Func string
}

// Harness is the worker binary of one package.
type Harness struct {
	Package string // its import path
	// Binary, run in Dir with Args, is a worker.
	Binary, Dir string
	Args        []string
	// Code identifies the code and contracts, wherever they were built.
	Code string
	// Err says why the package has no binary.
	Err error
}

// Set is the harnesses of some packages. Their binaries stay until it is closed.
type Set struct {
	Packages []*Harness
}

// Close releases the binaries.
func (s *Set) Close() {}

// Build returns a harness for each of the packages that has a target. It is an error if none has.
func Build(ctx context.Context, patterns []string, o Options) (*Set, error) {
	return nil, errors.New("the harness is not written yet")
}
