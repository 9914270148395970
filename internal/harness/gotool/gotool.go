// Package gotool runs the go command.
package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Tool is the go command, run in one directory with the same build flags every time.
type Tool struct {
	Dir   string
	Flags []string
}

// Run runs a subcommand and returns what it printed. The error of one that fails is its diagnostics.
func (t Tool) Run(ctx context.Context, args ...string) ([]byte, error) {
	return t.run(ctx, nil, args)
}

func (t Tool) run(ctx context.Context, env, args []string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir = t.Dir
	cmd.Env = append(cmd.Environ(), env...)
	cmd.WaitDelay = time.Second
	cancelWithChildren(cmd)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case err == nil:
		return out, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("the go command is not on the PATH; install Go, or pass --harness with what 'testera build' wrote on another machine")
	case stderr.Len() > 0:
		return nil, errors.New(strings.TrimSpace(stderr.String()))
	}
	return nil, fmt.Errorf("go %s: %w", args[0], err)
}

// Env is the settings of the go command.
type Env map[string]string

// Env returns the settings that hold in the tool's directory.
func (t Tool) Env(ctx context.Context) (Env, error) {
	out, err := t.Run(ctx, "env", "-json")
	if err != nil {
		return nil, err
	}
	var env Env
	if err := json.Unmarshal(out, &env); err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	delete(env, "GOGCCFLAGS") // it names a new temporary directory every time
	return env, nil
}

// CompileTest writes the test binary of a package. Temporary files go in
// scratch, because the go command leaves them behind when it is killed.
func (t Tool) CompileTest(ctx context.Context, importPath, binary, scratch string, flags ...string) error {
	args := slices.Concat([]string{"test", "-c", "-vet=off", "-o", binary}, t.Flags, flags, []string{importPath})
	if _, err := t.run(ctx, []string{"GOTMPDIR=" + scratch}, args); err != nil {
		return err
	}
	_, err := os.Stat(binary)
	return err
}
