package main

import (
	"context"

	"github.com/testera-go/testera/check"
	"github.com/testera-go/testera/check/command"
	"github.com/testera-go/testera/relational"
)

func checkModel(ctx context.Context, path string, f *checkFlags, emit func(*check.Report) error) error {
	model, err := relational.LoadModel(path)
	if err != nil {
		return err
	}
	commands, err := command.Select(model, f.command, f.run)
	if err != nil {
		return err
	}
	config := command.Config{File: path, Draw: f.reports.draw != "", Workers: f.workers, Shard: f.shard.index, Shards: f.shard.count}
	return command.Check(ctx, model, commands, config, emit)
}
