package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/testera-go/testera/check/session"
	"github.com/testera-go/testera/check/worker"
	"github.com/testera-go/testera/gen/subject"
)

// addBoundFlag declares --bound.
func addBoundFlag(cmd *cobra.Command, bound *int) {
	*bound = subject.DefaultBound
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

// addLimitFlags declares the limits on one call.
func addLimitFlags(cmd *cobra.Command, limits *worker.Limits) {
	*limits = worker.Limits{Time: session.DefaultCallTime, Memory: session.DefaultCallMemory}
	cmd.Flags().Var((*duration)(&limits.Time), "call-timeout", "a call hangs if it computes or blocks for longer than `DURATION`")
	cmd.Flags().Var((*byteSize)(&limits.Memory), "call-memory", "a call crashes if it keeps more than `SIZE` of memory")
}

// acceptGoFlags lets long flags be written with one dash, as for the go command: -race, -tags=a, -run X.
func acceptGoFlags(root *cobra.Command, args []string) []string {
	cmd, _, err := root.Find(args)
	if err != nil {
		return args
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		flag := cmd.Flags().Lookup(name)
		if flag == nil || args[i][0] != '-' {
			continue
		}
		args[i] = "--" + strings.TrimLeft(args[i], "-")
		if !hasValue && flag.NoOptDefVal == "" {
			i++
		}
	}
	return args
}

// needArgument requires an argument, and says what it is.
func needArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.FlagErrorFunc()(cmd, fmt.Errorf("%s needs %s", cmd.Name(), what))
		}
		return nil
	}
}

// refuseFlags returns an error if one of the named flags was given.
func refuseFlags(cmd *cobra.Command, why string, names ...string) error {
	for _, name := range names {
		if cmd.Flags().Changed(name) {
			return fmt.Errorf("--%s %s", name, why)
		}
	}
	return nil
}

// duration is a flag for a time above zero.
type duration time.Duration

// limit returns a context that ends after the time, if one was given.
func (d *duration) limit(ctx context.Context) (context.Context, context.CancelFunc) {
	if *d == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Duration(*d))
}

func (d *duration) Type() string { return "duration" }

func (d *duration) String() string {
	if *d == 0 {
		return ""
	}
	return time.Duration(*d).String()
}

func (d *duration) Set(text string) error {
	value, err := time.ParseDuration(text)
	if err != nil || value <= 0 {
		return errors.New("want a time above zero with its unit, such as 500ms, 30s or 2h")
	}
	*d = duration(value)
	return nil
}

// byteSize is a flag for an amount of memory.
type byteSize int64

var byteSizeSyntax = regexp.MustCompile(`(?i)^(\d{1,7}(?:\.\d+)?) ?([MG])(?:i?B)?$`)

func (b *byteSize) Type() string   { return "size" }
func (b *byteSize) String() string { return fmt.Sprintf("%dMB", *b>>20) }

func (b *byteSize) Set(text string) error {
	var megabytes float64
	if m := byteSizeSyntax.FindStringSubmatch(text); m != nil {
		megabytes, _ = strconv.ParseFloat(m[1], 64) // the pattern has checked it
		if strings.EqualFold(m[2], "G") {
			megabytes *= 1 << 10
		}
	}
	if megabytes < 1 {
		return errors.New("want a size of 1MB or more, such as 64MB or 2GB")
	}
	*b = byteSize(megabytes * (1 << 20))
	return nil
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
