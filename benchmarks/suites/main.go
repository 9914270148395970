// Suites prints how many of the red-black example's seeded faults each kind of
// suite catches. Run it from the root of the repository.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const example = "examples/redblack"

var (
	bound = flag.String("bound", "7", "the bound of the suites")
	seeds = flag.Int("seeds", 10, "how many random suites to try for each size")
)

// fault replaces some text of map.go, and shows in a target.
type fault struct{ Target, Old, New string }

// workshop is a copy of the example, and the command.
type workshop struct {
	dir, source string
	faults      []fault
	err         error // the first
}

func main() {
	flag.Parse()
	dir, err := os.MkdirTemp("", "suites")
	if err == nil {
		err = errors.Join(compare(dir), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func compare(dir string) error {
	w := &workshop{dir: dir}
	w.note(os.CopyFS(dir, os.DirFS(example)))
	w.note(exec.Command("go", "build", "-o", filepath.Join(dir, "testera.exe"), "./cmd/testera").Run())
	w.write("go.mod", "module redblack\n\ngo 1.24\n")
	w.source = w.read("map.go")
	w.note(json.Unmarshal([]byte(w.read("testdata/faults.json")), &w.faults))

	w.printf("| Suite | Inputs of `Put` | Inputs of `Delete` | Faults caught, of %d |\n|---|--:|--:|---|\n", len(w.faults))
	for _, selection := range []string{"cases", "behaviours"} {
		put, del := w.generate("Map.Put", "--select", selection), w.generate("Map.Delete", "--select", selection)
		w.printf("| `--select %s` | %s | %s | %d |\n", selection, put, del, w.caught(true))
		var counts []int
		total := 0
		for seed := 1; seed <= *seeds; seed++ {
			w.generate("Map.Put", "--sample", put, "--seed", strconv.Itoa(seed))
			w.generate("Map.Delete", "--sample", del, "--seed", strconv.Itoa(seed))
			counts = append(counts, w.caught(true))
			total += counts[seed-1]
		}
		w.printf("| random, of that size | %s | %s | %.1f (%d to %d) |\n", put, del, float64(total)/float64(*seeds), slices.Min(counts), slices.Max(counts))
	}
	put, _ := w.testera(w.source, "gen", "--func", "Map.Put", "--count")
	del, _ := w.testera(w.source, "gen", "--func", "Map.Delete", "--count")
	w.printf("| every input | %s | %s | %d |\n", put, del, w.caught(false))
	return w.err
}

// generate writes the suite of a target of the correct code, and returns its size.
func (w *workshop) generate(target string, args ...string) string {
	w.testera(w.source, append([]string{"gen", "--func", target, "-o", target + ".jsonl"}, args...)...)
	return strconv.Itoa(strings.Count(w.read(target+".jsonl"), "\n") - 1)
}

// caught counts the faults that fail the check of their target, on its stored suite or on every input.
func (w *workshop) caught(stored bool) (n int) {
	for _, f := range w.faults {
		args := []string{"check", "--run", f.Target + "$"}
		if stored {
			args = append(args, "--corpus", f.Target+".jsonl")
		}
		if _, failed := w.testera(strings.Replace(w.source, f.Old, f.New, 1), args...); failed {
			n++
		}
	}
	return n
}

// testera runs the command on a version of map.go.
func (w *workshop) testera(source string, args ...string) (output string, failed bool) {
	if w.write("map.go", source); w.err != nil {
		return "", false
	}
	var complaints bytes.Buffer
	cmd := exec.Command(filepath.Join(w.dir, "testera.exe"), append(args, "--bound", *bound)...)
	cmd.Dir, cmd.Stderr = w.dir, &complaints
	out, err := cmd.Output()
	if failed = cmd.ProcessState.ExitCode() == 1; err != nil && !failed {
		w.note(fmt.Errorf("%s: %w\n%s%s", cmd, err, out, &complaints))
	}
	return strings.TrimSpace(string(out)), failed
}

// printf prints nothing after an error, when the figures would be wrong.
func (w *workshop) printf(format string, args ...any) {
	if w.err == nil {
		fmt.Printf(format, args...)
	}
}

func (w *workshop) note(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *workshop) read(name string) string {
	data, err := os.ReadFile(filepath.Join(w.dir, name))
	w.note(err)
	return string(data)
}

func (w *workshop) write(name, text string) {
	w.note(os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o666))
}
