package relational

import (
	"errors"

	"github.com/testera-go/testera/relational/core"
)

// File is a parsed .als file. It is immutable, so one may serve many worlds.
type File struct{}

// ParseFile parses an .als file, or the Alloy blocks of a literate .md file.
func ParseFile(path string, text []byte) (*File, error) { return nil, errPending }

// IsModel reports whether the file declares a sig, which makes it a model of
// its own and no part of a package's contracts.
func (f *File) IsModel() bool { return false }

// Contracts lowers formulas about one [World]. It is not safe for concurrent use.
// Every error about the user's text is a [*core.Error].
type Contracts struct{}

// NewContracts checks every pred, fun and macro of a package's files against a world.
func NewContracts(world *World, files []*File) (*Contracts, error) { return nil, errPending }

// Invariant lowers a sig fact of owner. The variable this is free in the
// result, and stands for one object: the caller binds it. The formula reads the
// state after the call if after is set.
//
// The position of a source is that of the first character of its text.
func (c *Contracts) Invariant(source core.Source, owner SigID, this *core.Var, after bool) (*core.Node, error) {
	return nil, errPending
}

// Pre lowers a formula about the state before the call. Results among the
// bindings only serve to explain that it cannot name them.
func (c *Contracts) Pre(source core.Source, bindings []Binding) (*core.Node, error) {
	return nil, errPending
}

// Post lowers a formula that may read both states.
func (c *Contracts) Post(source core.Source, bindings []Binding) (*core.Node, error) {
	return nil, errPending
}

// Suggest returns "; did you mean X?" for the candidate that name is most
// likely a slip for, or nothing if none is close.
func Suggest(name string, candidates []string) string { return "" }

var errPending = errors.New("the resolver is not written yet")
