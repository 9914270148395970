package relational_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/testera-go/testera/relational"
	"github.com/testera-go/testera/relational/core"
	"github.com/testera-go/testera/relational/syntax"
)

// annotated is a text with a line such as "   ^ message" under the place of its error.
type annotated struct {
	lines   []string
	at      core.Pos
	message string
}

// readAnnotated returns the paragraphs of a file in testdata/errors.
func readAnnotated(t testing.TB, name string) (cases []annotated) {
	text, err := os.ReadFile(filepath.Join("testdata", "errors", name))
	if err != nil {
		t.Fatal(err)
	}
	for paragraph := range strings.SplitSeq(strings.TrimSpace(strings.ReplaceAll(string(text), "\r", "")), "\n\n") {
		var a annotated
		for line := range strings.SplitSeq(paragraph, "\n") {
			if message, ok := strings.CutPrefix(strings.TrimSpace(line), "^ "); ok {
				a.at, a.message = core.Pos{File: "spec.als", Line: len(a.lines), Column: strings.Index(line, "^") + 1}, message
			} else {
				a.lines = append(a.lines, line)
			}
		}
		cases = append(cases, a)
	}
	return cases
}

func (a annotated) check(t *testing.T, err error) {
	t.Helper()
	var fault *core.Error
	if errors.As(err, &fault) {
		fault.Pos.File = filepath.Base(fault.Pos.File)
	}
	if fault == nil || fault.Pos != a.at || !strings.Contains(fault.Message, a.message) {
		t.Errorf("%s\n got %v\nwant %v: %s", strings.Join(a.lines, "\n"), err, a.at, a.message)
	}
}

// contract splits a case into an .als file and the directive on its last line.
func (a annotated) contract() (file, directive string) {
	return strings.Join(a.lines[:len(a.lines)-1], "\n"), a.lines[len(a.lines)-1]
}

func TestContractErrors(t *testing.T) {
	f := newFixture(insertion)
	for _, a := range readAnnotated(t, "contracts.txt") {
		if a.at.Line == len(a.lines) {
			a.at.File, a.at.Line = "code.go", 1
		}
		_, err := f.lower(a.contract())
		a.check(t, err)
	}
}

func TestUnusedPreds(t *testing.T) {
	for text, want := range map[string]string{
		"pred p[n: node] { some n.lefft }":                    "did you mean left?",
		"pred q[n: node] {} pred r[n: node] { isEmty[none] }": "did you mean isEmpty?",
		"pred p[e: Element] { some e.lefft }":                 "",
		"pred p[n: node] { n.key in Element.Value }":          "",
		"pred p[n: node] { n.key = \"a\" }":                   "",
		"pred p[x: univ] { some x.lefty }":                    "",
	} {
		file, err := relational.ParseFile("spec.als", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		contracts, err := relational.NewContracts(&newFixture(insertion).world, []*relational.File{file})
		if err != nil {
			t.Fatal(err)
		}
		if err = contracts.CheckUnused(); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

// load reads a model and lowers its commands.
func load(t testing.TB, dir, text string) error {
	name := filepath.Join(dir, "spec.als")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	m, err := relational.LoadModel(name)
	for i := 0; err == nil && i < len(m.Commands); i++ {
		_, err = m.Commands[i].Goal()
	}
	return err
}

func TestModelErrors(t *testing.T) {
	dir := t.TempDir()
	for _, a := range readAnnotated(t, "models.txt") {
		a.check(t, load(t, dir, strings.Join(a.lines, "\n")))
	}
}

// chain repeats a format, whose operands are a number from 1 to n and the one before it.
func chain(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i+1, i)
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	dir := t.TempDir()
	const sig = "sig A { r: set A }\n"
	for name, c := range map[string]struct{ text, refusal string }{
		"size":        {sig + strings.Repeat(" ", syntax.MaxSize), "larger than the limit of 2 MiB"},
		"parentheses": {sig + "fact { some " + strings.Repeat("(", 50_000), "nested more deeply"},
		"joins":       {sig + "fact { some A" + strings.Repeat(".r", 50_000) + " }", "nested more deeply"},
		"arity":       {sig + "fact { some A" + strings.Repeat(" -> A", 16) + " }", "more columns"},
		"parameters":  {sig + "pred p[x" + chain(300, ", x%d // %d") + ": A] {}", "more parameters"},
		"ancestors":   {"sig S0 {}\n" + chain(200, "sig S%d extends S%d {}"), "more ancestors"},
		"sigs":        {chain(6000, "sig S%d, T%d {}"), "more sigs"},
		"modules":     {chain(1001, "open util/graph[S%[1]d] sig S%[1]d {} // %d"), "more modules"},
		"calls":       {sig + "fun f0[x: A]: A { x }\n" + chain(60, "fun f%d[x: A]: A { f%[2]d[x.r] + f%[2]d[r.x] }") + "run f60", "larger than the limit"},
		"macros":      {sig + "let m0[x] = x\n" + chain(60, "let m%d[x] = m%[2]d[x] + m%[2]d[x]") + "fact { some m60[A] }", "larger than the limit"},
		"call depth":  {sig + "pred p0 {}\n" + chain(25_000, "pred p%d { p%d }") + "run p25000", "more deeply"},

		"many facts":   {text: sig + chain(5000, "fact F%d { all a: A | #a.r < %d }")},
		"one name":     {text: "sig S0 {}" + chain(2000, "sig S%d { n: S%d }") + "fact { some S9.n.n }"},
		"long union":   {text: chain(2000, "one sig S%d {} // %d") + "fact { some none " + chain(2000, "+ S%d // %d") + "}"},
		"shared calls": {text: sig + "fun f0[x: A]: A { x }\n" + chain(60, "fun f%d[x: A]: A { f%[2]d[x] + f%[2]d[x].r }") + "run f60"},
		"shared lets":  {text: sig + "fact { let x0 = A " + chain(60, ", x%d = x%[2]d + x%[2]d.r") + "| some x60 }"},
	} {
		t.Run(name, func(t *testing.T) {
			err := load(t, dir, c.text)
			if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("got %v, want %q", err, c.refusal)
			}
		})
	}
}

func TestDeclaresSig(t *testing.T) {
	for text, want := range map[string]bool{
		"sig A {}": true, "\ufeffsig A {}": true, "var sig A {} fact { always == }": true, "enum E { a }": true,
		"module lib/stack[elem]": true, "% one sig\r\nA": true,
		"// sig A\npred p[x: A] {}": false, "/* sig A */": false, `pred p { x = "sig A" }`: false,
		"module tree\npred p[t: Tree] {}": false, "pred p { some t.sig }": false, "pred p { some t.sig\n no t.left }": false,
		"pred p { t.sig\n q[t] }": false,
	} {
		if got := relational.DeclaresSig([]byte(text)); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
