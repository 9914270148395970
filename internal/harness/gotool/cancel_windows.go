package gotool

import "os/exec"

// cancelWithChildren has nothing to do: the console sends Ctrl-C to every process attached to it.
func cancelWithChildren(*exec.Cmd) {}
