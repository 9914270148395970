package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/testera-go/testera/check/suite"
)

// checkCorpus is checkPackages on the inputs of --corpus.
func (f *checkFlags) checkCorpus(cmd *cobra.Command, patterns []string, r *reporter) (err error) {
	if f.stored, err = suite.Open(f.corpus, f.run != nil); err != nil {
		return err
	}
	header := f.stored.Header
	// Domains and scopes may depend on the bound.
	if header != nil && !cmd.Flags().Changed("bound") {
		if err := cmd.Flags().Set("bound", fmt.Sprint(header.Bound)); err != nil {
			return fmt.Errorf("%s:1: the bound: %w", f.corpus, err)
		}
	}
	if header != nil && !header.IsType && f.run == nil && f.packages.built == "" {
		f.packages.Func = header.Target // which need not have a contract
	}
	err = f.checkPackages(cmd, patterns, r)
	if len(f.stored.Unsuited) > 0 {
		fmt.Fprintf(r.status, "not run on %s:\n\t%s\n", f.corpus, strings.Join(f.stored.Unsuited, "\n\t"))
	}
	if err == nil && len(r.reports) == 0 {
		return fmt.Errorf("no target takes the inputs in %s", f.corpus)
	}
	return err
}
