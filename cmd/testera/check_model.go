package main

import (
	"context"
	"errors"

	"github.com/testera-go/testera/check"
)

func checkModel(context.Context, string, *checkFlags, func(*check.Report) error) error {
	return errors.New("models cannot be checked yet")
}
