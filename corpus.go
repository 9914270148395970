package testera

import (
	"fmt"
	"iter"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/testera-go/testera/check"
	"github.com/testera-go/testera/gen/corpus"
	"github.com/testera-go/testera/gen/heap"
	"github.com/testera-go/testera/gen/subject"
)

// Load yields the id and the value of each input in a corpus that testera gen
// wrote as JSON Lines. In is a pointer to the type of a corpus, or a struct with
// a field for the receiver and each parameter of its function.
//
// Most corpora need no options. One with interfaces needs [Implementations], and
// one with funcs needs a [Domain] that lists them. Any formula or assume among
// the options must hold of every input.
//
// Load ends the test if the corpus is damaged or empty, or no longer fits the
// types. Outside a test t may be nil, and Load panics instead.
func Load[In any](t testing.TB, path string, options ...Option) iter.Seq2[string, In] {
	caller := callerPC()
	return func(yield func(string, In) bool) {
		if t != nil {
			t.Helper()
		}
		if err := load(t, caller, path, options, yield); err != nil && t != nil {
			t.Fatal(err)
		} else if err != nil {
			panic(err)
		}
	}
}

func load[In any](t testing.TB, caller uintptr, path string, options []Option, yield func(string, In) bool) error {
	stored, err := openStored[In](t, caller, options)
	if err != nil {
		return err
	}
	for entry, err := range corpus.Entries(path) {
		if err != nil {
			return err
		}
		h, err := entry.Decode(stored.binding.Schema)
		if err != nil {
			return err
		}
		in, err := stored.build(h)
		if err != nil {
			return fmt.Errorf("%s: %w", entry.Where, err)
		}
		if !yield(entry.ID, in) {
			break
		}
	}
	return nil
}

// storedInputs builds inputs that the enumerator has not vouched for.
type storedInputs[In any] struct {
	localTarget
	// unconditional is set if the contract has nothing to reject an input by.
	unconditional bool
}

func openStored[In any](t testing.TB, caller uintptr, options []Option) (*storedInputs[In], error) {
	s, err := newSetup[In, struct{}](t, caller, options)
	if err != nil {
		return nil, err
	}
	stored := &storedInputs[In]{unconditional: len(s.target.Directives) == 0 &&
		!slices.ContainsFunc(s.pkg.Types, func(t subject.Type) bool { return len(t.Directives) > 0 })}
	// A stored any may hold these with no word from the options.
	for _, scalar := range []any{0, "", false, 0.0} {
		s.entry(reflect.TypeOf(scalar))
	}
	s.target.Call = func(_, _ unsafe.Pointer) {} // the judge is only asked whether it rejects an input
	stored.localTarget, err = s.load()
	return stored, err
}

// build returns new values for an input, or an error if it is not valid.
func (s *storedInputs[In]) build(h *heap.Heap) (in In, err error) {
	if !s.unconditional {
		if outcome, err := s.judge.One(h); err != nil {
			return in, err
		} else if outcome.Rejected {
			return in, fmt.Errorf("the input does not satisfy %s", check.LineOf(outcome.Source))
		}
	}
	values, err := s.binding.Restore(h)
	if err != nil {
		return in, err
	}
	return *(*In)(values.In), nil
}
