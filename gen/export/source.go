// Package export writes inputs out: as JSON Lines, Go source, fuzz seeds, DOT
// or a gallery. The inputs of Go code and the instances of a model both arrive
// as a [Source].
package export

import (
	"cmp"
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

// Batch is a run of inputs.
type Batch struct {
	Count int64
	// At returns an input. It is called only while the batch is being yielded.
	At func(i int64) Input
	// AppendLines, if set, is a faster way to the lines of the inputs from one
	// position up to another. Several goroutines may call it, at any time.
	AppendLines func(b []byte, from, to int64) []byte
}

// Source yields inputs in order, the same ones on every call, until yield returns an error.
type Source func(ctx context.Context, yield func(Batch) error) error

// List returns a source of the given inputs.
func List(inputs []Input) Source {
	return func(_ context.Context, yield func(Batch) error) error {
		return yield(Batch{Count: int64(len(inputs)), At: func(i int64) Input { return inputs[i] }})
	}
}

// Count returns the number of inputs.
func (s Source) Count(ctx context.Context) (n int64, err error) {
	err = s(ctx, func(b Batch) error {
		if n += b.Count; n < 0 {
			return errors.New("there are more than 2^63 inputs")
		}
		return nil
	})
	return n, err
}

// Each visits the inputs in order.
func (s Source) Each(ctx context.Context, visit func(Input) error) error {
	return s(ctx, func(b Batch) (err error) {
		for i := int64(0); i < b.Count && err == nil; i++ {
			err = cmp.Or(visit(b.At(i)), ctx.Err())
		}
		return err
	})
}

// IfEmpty returns a source that ends with the error of explain, if it has no input.
func (s Source) IfEmpty(explain func(context.Context) error) Source {
	return func(ctx context.Context, yield func(Batch) error) error {
		empty := true
		err := s(ctx, func(b Batch) error {
			empty = empty && b.Count == 0
			return yield(b)
		})
		if err == nil && empty {
			return explain(ctx)
		}
		return err
	}
}

// Limit returns a source of the first n inputs. It enumerates no further.
func (s Source) Limit(n int64) Source {
	return func(ctx context.Context, yield func(Batch) error) error {
		left, enough := n, errors.New("enough inputs")
		err := s(ctx, func(b Batch) error {
			b.Count = min(b.Count, left)
			if left -= b.Count; left > 0 {
				return yield(b)
			}
			return cmp.Or(yield(b), enough)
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
	return func(ctx context.Context, yield func(Batch) error) error {
		total, err := s.Count(ctx)
		if err != nil {
			return err
		}
		if total <= n {
			return s(ctx, yield)
		}
		return s.only(choose(n, total, seed)).Limit(n)(ctx, yield)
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
	return func(ctx context.Context, yield func(Batch) error) error {
		end, rest := int64(0), positions
		return s(ctx, func(b Batch) error {
			start, chosen := end, rest
			end += b.Count
			within, _ := slices.BinarySearch(rest, end)
			rest = rest[within:]
			some := Batch{Count: int64(within), At: func(i int64) Input { return b.At(chosen[i] - start) }}
			if b.AppendLines != nil {
				some.AppendLines = func(text []byte, from, to int64) []byte {
					for _, i := range chosen[from:to] {
						text = b.AppendLines(text, i-start, i-start+1)
					}
					return text
				}
			}
			return yield(some)
		})
	}
}
