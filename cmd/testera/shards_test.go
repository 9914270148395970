package main

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestShardsHaveExactlyTheInputsOfASingleRun(t *testing.T) {
	for name, args := range map[string][]string{
		"heap":  {"--bound=6", "--type=Tree", examples + "/searchtree"},
		"model": {"--command=n7", "../../benchmarks/testdata/models/graphs.als"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			generate := func(flags ...string) []string {
				out, err := exec.Command("testera", slices.Concat([]string{"gen"}, flags, args)...).Output()
				if err != nil {
					t.Fatalf("gen %s: %v", flags, err)
				}
				return slices.Collect(strings.Lines(string(out)))
			}
			whole := slices.Sorted(slices.Values(generate()))
			for _, count := range []int{1, 2, 7, 64} {
				var shares []string
				for i := range count {
					shares = append(shares, generate(fmt.Sprintf("--shard=%d/%d", i, count))...)
				}
				if slices.Sort(shares); len(whole) < 1000 || !slices.Equal(shares, whole) {
					t.Errorf("%d shards have %d inputs, which are not the %d of a single run", count, len(shares), len(whole))
				}
			}
		})
	}
}
