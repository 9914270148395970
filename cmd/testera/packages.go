package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/testera-go/testera/internal/harness"
)

// packageFlags say how to get the harnesses of the packages on the command line.
type packageFlags struct {
	harness.Options
}

// add declares the flags that every command on Go packages has.
func (f *packageFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.Tags, "tags", "", "comma-separated build `TAGS`, as for go test")
	cmd.Flags().BoolVar(&f.Race, "race", false, "build with the race detector")
}

// load returns the harnesses of the packages that have targets. The caller closes the set.
func (f *packageFlags) load(cmd *cobra.Command, patterns []string) (*harness.Set, error) {
	return harness.Build(cmd.Context(), patterns, f.Options)
}

// withOne calls use with the harness of the one package that a command works on.
func (f *packageFlags) withOne(cmd *cobra.Command, patterns []string, use func(*harness.Harness) error) error {
	set, err := f.load(cmd, patterns)
	if err != nil {
		return err
	}
	defer set.Close()
	if n := len(set.Packages); n > 1 {
		return fmt.Errorf("%s works on one package, and %d match", cmd.Name(), n)
	}
	h := set.Packages[0]
	if h.Err != nil {
		return h.Err
	}
	return use(h)
}

// isModel reports whether the arguments name an Alloy model, not Go packages.
func isModel(args []string) bool {
	return len(args) == 1 && (filepath.Ext(args[0]) == ".als" || filepath.Ext(args[0]) == ".md")
}
