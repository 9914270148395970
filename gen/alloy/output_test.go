package alloy

import (
	"encoding/xml"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/testera-go/testera/relational"
	"github.com/testera-go/testera/relational/circuit"
)

// The model has just one instance, with a part of every kind.
func TestWritesAnInstanceInEachForm(t *testing.T) {
	m, err := relational.LoadModel("testdata/library.als")
	if err != nil {
		t.Fatal(err)
	}
	instance, err := newTask(t, m, 0).First(t.Context())
	if err != nil || instance == nil {
		t.Fatalf("got %v, %v", instance, err)
	}
	var markup strings.Builder
	if err := instance.WriteXML(&markup); err != nil {
		t.Fatal(err)
	}
	if err := xml.Unmarshal([]byte(markup.String()), new(struct{})); err != nil {
		t.Errorf("the XML is not well formed: %v", err)
	}
	for extension, got := range map[string]string{
		"txt": instance.String(), "json": string(instance.appendJSON(nil)) + "\n", "dot": instance.DOT("library"), "xml": markup.String(),
	} {
		want, err := os.ReadFile("testdata/library." + extension)
		if err != nil {
			t.Error(err)
		}
		if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", extension, diff)
		}
	}
}

func TestDIMACSNamesTheTuplesOfItsSolutions(t *testing.T) {
	var text strings.Builder
	task := newTask(t, load(t, "one sig A, B { r: set A + B } run { lone A.(A <: r) and B.(B <: r) = A + B - A.(A <: r) }"), 0)
	if err := task.WriteDIMACS(t.Context(), &text); err != nil {
		t.Fatal(err)
	}
	var solver *circuit.Solver
	tuples := map[string]circuit.Lit{}
	for _, line := range slices.Collect(strings.Lines(text.String()))[1:] {
		switch words := strings.Fields(line); words[0] {
		case "c":
			tuples[strings.Join(words[3:], " ")] = readLit(t, words[1])
		case "p":
			solver = circuit.NewSolver(&circuit.CNF{Vars: readLit(t, words[2]).Node()})
		default:
			var clause []circuit.Lit
			for _, word := range words[:len(words)-1] {
				clause = append(clause, readLit(t, word))
			}
			solver.Add(clause...)
		}
	}
	for pair, want := range map[[2]string]bool{
		{"A$0 A$0", "B$0 B$0"}: true, {"B$0 A$0", "B$0 B$0"}: true, {"A$0 A$0", "A$0 B$0"}: false, {"A$0 B$0", "B$0 B$0"}: false,
	} {
		if got, _ := solver.Solve(t.Context(), tuples[pair[0]], tuples[pair[1]]); got != want {
			t.Errorf("%v together: got %v in\n%s", pair, got, &text)
		}
	}
}

func readLit(t *testing.T, word string) circuit.Lit {
	n, err := strconv.Atoi(word)
	if err != nil {
		t.Fatal(err)
	}
	if n < 0 {
		return circuit.Lit(-2 * n).Not()
	}
	return circuit.Lit(2 * n)
}
