package main

import (
	"errors"
	"regexp"
	"time"

	"github.com/spf13/cobra"
)

type checkFlags struct {
	packages packageFlags
	bound    int
	workers  int
	shard    shard
	run      *regexp.Regexp
	command  string
	timeout  time.Duration
	json     bool
}

func newCheckCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [packages | FILE.als]",
		Short: "Run each target on every input up to the bound",
		RunE: func(cmd *cobra.Command, args []string) error {
			if isModel(args) {
				return errors.New("models cannot be checked yet")
			}
			return errors.New("packages cannot be checked yet")
		},
	}
	f.packages.add(cmd)
	addBoundFlag(cmd, &f.bound)
	addWorkersFlag(cmd, &f.workers)
	addShardFlag(cmd, &f.shard)
	addRunFlag(cmd, &f.run)
	cmd.Flags().StringVar(&f.command, "command", "", "in a model, only the command with this `LABEL` or index")
	cmd.Flags().DurationVar(&f.timeout, "timeout", 0, "stop after this `DURATION`; with no --bound, raise the bound until then")
	cmd.Flags().BoolVar(&f.json, "json", false, "print one JSON object a line")
	return cmd
}
