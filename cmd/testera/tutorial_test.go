package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	// A block of the tutorial is a terminal session, or has a comment that says what to do with it.
	tutorialBlock = regexp.MustCompile("(?s)(?:<!-- (write|append|edit) (\\S+) -->\n```\\w+|```console)\n(.*?)```")
	elapsed       = regexp.MustCompile(`(?m), [\d.]+m?s$`)
)

func TestTutorial(t *testing.T) {
	t.Parallel()
	dir := newModule(t, "example.com/set")
	blocks := tutorialBlock.FindAllStringSubmatch(readText(t, "../../docs/tutorial.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("the tutorial has no steps")
	}
	for _, block := range blocks {
		action, path, text := block[1], filepath.Join(dir, block[2]), block[3]
		switch action {
		case "write":
			writeText(t, path, text)
		case "append":
			writeText(t, path, readText(t, path)+text)
		case "edit":
			replaceOnce(t, path, sideOf(text, '-'), sideOf(text, '+'))
		default:
			followSession(t, dir, text)
		}
	}
}

// sideOf returns the text of a diff before or after it is applied.
func sideOf(diff string, sign byte) (text string) {
	for line := range strings.Lines(diff) {
		if line[0] == ' ' || line[0] == sign {
			text += line[1:]
		}
	}
	return text
}

// followSession runs a command and compares what it prints. A line "..." stands for any lines.
func followSession(t *testing.T, dir, session string) {
	line, want, _ := strings.Cut(session, "\n")
	words := strings.Fields(strings.TrimPrefix(line, "$ "))
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	got, err := cmd.Output()
	pattern := strings.ReplaceAll(regexp.QuoteMeta(elapsed.ReplaceAllString(want, "")), `\.\.\.`+"\n", `(?:.*\n)*`)
	if !regexp.MustCompile("^"+pattern+"$").Match(elapsed.ReplaceAll(got, nil)) || (err != nil) != strings.HasPrefix(want, "FAIL") {
		t.Errorf("%s: %v\ngot:\n%s\nwant:\n%s", line, err, got, want)
	}
}
