package main

import (
	"errors"

	"github.com/spf13/cobra"
)

func genModel(*cobra.Command, string, *genFlags) error {
	return errors.New("models cannot be generated yet")
}
