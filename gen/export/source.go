// Package export writes inputs out: as JSON Lines, Go source, fuzz seeds, DOT
// or a gallery. The inputs of Go code and the instances of a model both arrive
// as a [Source].
package export

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/testera-go/testera/gen/corpus"
	"github.com/testera-go/testera/gen/heap"
)

// Input is one input, or one instance of a model.
type Input struct {
	corpus.Line
	Picture Picture
	// Heap is nil for an instance of a model.
	Heap *heap.Heap
}

// Picture shows an input to people.
type Picture interface {
	// String returns lines of text.
	String() string
	// DOT returns a graph with the given name, which consists of letters and digits.
	DOT(name string) string
}

// Batch is a run of inputs. Its functions are not called concurrently, and may
// be called until the batch is committed.
type Batch struct {
	Count int64
	At    func(i int64) Input
	// AppendLines, if set, is a faster way to the lines of the first n inputs.
	AppendLines func(b []byte, n int64) []byte
}

// Prepare does the part of the work on a batch that may overlap with other
// batches, and returns the part that must happen in order.
type Prepare func(Batch) (commit func() error)

// Source enumerates inputs, the same ones on every call. It may prepare several
// batches at once, but calls their commits one by one, in order, and stops with
// the error of the first that fails.
type Source func(context.Context, Prepare) error

// List returns a source of the given inputs.
func List(inputs []Input) Source {
	return func(_ context.Context, prepare Prepare) error {
		return prepare(Batch{Count: int64(len(inputs)), At: func(i int64) Input { return inputs[i] }})()
	}
}

// Count returns the number of inputs.
func (s Source) Count(ctx context.Context) (n int64, err error) {
	err = s(ctx, func(b Batch) func() error {
		return func() error {
			n += b.Count
			return nil
		}
	})
	return n, err
}

// Each visits the inputs in order.
func (s Source) Each(ctx context.Context, visit func(Input) error) error {
	return s(ctx, func(b Batch) func() error {
		return func() error {
			for i := range b.Count {
				if err := errors.Join(ctx.Err(), visit(b.At(i))); err != nil {
					return err
				}
			}
			return nil
		}
	})
}

// Limit returns a source of the first n inputs. It enumerates no further.
func (s Source) Limit(n int64) Source {
	return func(ctx context.Context, prepare Prepare) error {
		left, enough := n, errors.New("enough inputs")
		err := s(ctx, func(b Batch) func() error {
			var whole func() error
			if b.Count < n {
				whole = prepare(b)
			}
			return func() error {
				if b.Count < left {
					left -= b.Count
					return whole()
				}
				b.Count = left
				if err := prepare(b)(); err != nil {
					return err
				}
				return enough
			}
		})
		if errors.Is(err, enough) {
			return nil
		}
		return err
	}
}

// Sample returns a source of n inputs, in their usual order. Every set of n is
// equally likely, and the seed decides which it is.
//
// The inputs are counted first. That takes a second enumeration, but then only
// the positions of the chosen ones need to be kept.
func (s Source) Sample(n int64, seed uint64) Source {
	return func(ctx context.Context, prepare Prepare) error {
		total, err := s.Count(ctx)
		if err != nil {
			return err
		}
		if total <= n {
			return s(ctx, prepare)
		}
		return s.only(choose(n, total, seed)).Limit(n)(ctx, prepare)
	}
}

// choose returns n distinct numbers below total, ascending, by Floyd's algorithm.
func choose(n, total int64, seed uint64) []int64 {
	random := rand.New(rand.NewPCG(seed, 0))
	chosen := make(map[int64]bool, n)
	for most := total - n; most < total; most++ {
		if i := random.Int64N(most + 1); chosen[i] {
			chosen[most] = true
		} else {
			chosen[i] = true
		}
	}
	return slices.Sorted(maps.Keys(chosen))
}

// only returns a source of the inputs at the given ascending positions.
func (s Source) only(positions []int64) Source {
	return func(ctx context.Context, prepare Prepare) error {
		start, rest := int64(0), positions
		return s(ctx, func(b Batch) func() error {
			return func() error {
				within, _ := slices.BinarySearch(rest, start+b.Count)
				err := prepare(Batch{Count: int64(within), At: func(i int64) Input { return b.At(rest[i] - start) }})()
				start, rest = start+b.Count, rest[within:]
				return err
			}
		})
	}
}
