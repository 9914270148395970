package export_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/testera-go/testera/gen/corpus"
	"github.com/testera-go/testera/gen/export"
)

// numbers is a source of inputs whose sizes count up from 0, in batches of one length.
func numbers(total, length int64) export.Source {
	return func(_ context.Context, yield func(export.Batch) error) error {
		for start := int64(0); start < total; start += length {
			err := yield(export.Batch{Count: min(length, total-start), At: func(i int64) export.Input {
				return export.Input{Line: corpus.Line{Size: int(start + i)}}
			}})
			if err != nil {
				return err
			}
		}
		return nil
	}
}

func sizes(t *testing.T, source export.Source) (sizes []int) {
	t.Helper()
	if err := source.Each(t.Context(), func(in export.Input) error {
		sizes = append(sizes, in.Size)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return sizes
}

func TestLimit(t *testing.T) {
	all := []int{0, 1, 2, 3, 4, 5}
	for length := int64(1); length <= 7; length++ {
		for n := 1; n <= 7; n++ {
			if got, want := sizes(t, numbers(6, length).Limit(int64(n))), all[:min(n, 6)]; !slices.Equal(got, want) {
				t.Errorf("limit %d in batches of %d: got %v, want %v", n, length, got, want)
			}
		}
	}
	if got := sizes(t, numbers(1<<62, 2).Limit(3)); len(got) != 3 {
		t.Errorf("got %v from a source without end", got)
	}
}

func TestSampleDependsOnlyOnTheSeed(t *testing.T) {
	want := []int{23, 88, 595, 701, 713} // a stored seed must go on giving the same sample
	for _, length := range []int64{1, 7, 1000} {
		if got := sizes(t, numbers(1000, length).Sample(5, 1)); !slices.Equal(got, want) {
			t.Errorf("in batches of %d: got %v, want %v", length, got, want)
		}
	}
	if got := sizes(t, numbers(3, 2).Sample(5, 1)); !slices.Equal(got, []int{0, 1, 2}) {
		t.Errorf("a sample larger than its source is %v", got)
	}
}

func TestSampleIsUniform(t *testing.T) {
	const subsets, each = 20, 500 // there are 20 ways to choose 3 of 6
	counts := map[string]int{}
	for seed := range uint64(subsets * each) {
		counts[fmt.Sprint(sizes(t, numbers(6, 4).Sample(3, seed)))]++
	}
	chiSquared := 0.0
	for _, n := range counts {
		chiSquared += float64((n-each)*(n-each)) / each
	}
	// With 19 degrees of freedom, a uniform choice exceeds 43.8 once in a thousand.
	if len(counts) != subsets || chiSquared > 43.8 {
		t.Errorf("chi squared is %.1f over %v", chiSquared, counts)
	}
}
