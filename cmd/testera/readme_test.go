package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

var readmeBlock = regexp.MustCompile("(?s)```(sh|console)\n(.*?)```")

func TestReadme(t *testing.T) {
	t.Parallel()
	const root = "../.."
	blocks := readmeBlock.FindAllStringSubmatch(readText(t, root+"/README.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("the README has no commands")
	}
	for _, block := range blocks {
		if block[1] == "console" {
			followSession(t, root, block[2])
			continue
		}
		for line := range strings.Lines(block[2]) {
			command, _, _ := strings.Cut(line, "#")
			words := strings.Fields(command)
			if len(words) == 0 || strings.HasPrefix(command, "go test ./...") { // that one is running now
				continue
			}
			cmd := exec.Command(words[0], words[1:]...)
			cmd.Dir, cmd.Env = root, append(os.Environ(), "GOBIN="+t.TempDir())
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", command, err, out)
			}
		}
	}
}
