package main

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

const defaultBound = 3

// addBoundFlag declares --bound.
func addBoundFlag(cmd *cobra.Command, bound *int) {
	*bound = defaultBound
	cmd.Flags().Var(atLeast{bound, 0}, "bound", "at most `N` objects of each type, elements in each container, and integers 0..N")
}

// addWorkersFlag declares --workers.
func addWorkersFlag(cmd *cobra.Command, workers *int) {
	*workers = runtime.GOMAXPROCS(0)
	cmd.Flags().Var(atLeast{workers, 1}, "workers", "use `N` workers")
}

// addShardFlag declares --shard.
func addShardFlag(cmd *cobra.Command, s *shard) {
	cmd.Flags().Var(s, "shard", "take only share `I/N` of the inputs, with I from 0")
}

// addRunFlag declares --run. The pattern stays nil unless it is given.
func addRunFlag(cmd *cobra.Command, pattern **regexp.Regexp) {
	cmd.Flags().Func("run", "only the targets whose names match `REGEXP`", func(text string) (err error) {
		*pattern, err = regexp.Compile(text)
		return err
	})
}

// atLeast is an integer flag with a lower limit.
type atLeast struct {
	value *int
	least int
}

func (a atLeast) Type() string   { return "int" }
func (a atLeast) String() string { return strconv.Itoa(*a.value) }

func (a atLeast) Set(text string) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < a.least {
		return fmt.Errorf("want a whole number, %d or more", a.least)
	}
	*a.value = n
	return nil
}

// shard is one share of a run. Its zero value is the whole run.
type shard struct{ index, count int }

func (s *shard) Type() string { return "shard" }

func (s *shard) String() string {
	if s.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.index, s.count)
}

func (s *shard) Set(text string) error {
	before, after, _ := strings.Cut(text, "/")
	index, err1 := strconv.Atoi(before)
	count, err2 := strconv.Atoi(after)
	if err1 != nil || err2 != nil || index < 0 || index >= count {
		return errors.New("want I/N with I from 0 to N-1, such as 0/8")
	}
	*s = shard{index, count}
	return nil
}
