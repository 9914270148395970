package syntax

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/testera-go/testera/relational/core"
)

// structure spells a tree without its sources.
func structure(e *Expr) string {
	parts := []string{fmt.Sprint(e.Op, e.Value, e.Mults)}
	for _, d := range e.Decls {
		parts = append(parts, fmt.Sprint(len(d.Names), d.Disjoint, structure(d.Bound)))
	}
	for _, arg := range e.Args {
		parts = append(parts, structure(arg))
	}
	return "(" + strings.Join(parts, " ") + ")"
}

func TestPrecedence(t *testing.T) {
	for text, want := range map[string]string{
		"a or b iff c implies d and e":    "a or (b iff (c implies (d and e)))",
		"a => b => c else d":              "a implies (b implies c else d)",
		"a => b else c => d else e":       "a implies b else (c implies d else e)",
		"! a in b && after c = d || e":    "((not (a in b)) and (after (c = d))) or e",
		"a !in b and a not = b":           "(not (a in b)) and (not (a = b))",
		"no a + b - c":                    "no ((a + b) - c)",
		"#a ++ b & c + d << 1 =< 2":       "(((#(a ++ (b & c))) + d) << 1) <= 2",
		"a & b -> c lone -> one d <: e":   "a & (b -> (c lone -> one (d <: e)))",
		"a <: b :> c.d[e].~f":             "a <: (b :> (((c.d)[e]).(~f)))",
		"^a.*b'":                          "(^a).(*(b'))",
		"f[a]'.b":                         "((f[a])').b",
		"a - -1":                          "a - (-1)",
		"a -1":                            "a - 1",
		"m.0.1 = 0x10":                    "(m.0).1 = 16",
		"a and all x, y: s | b or c":      "a and (all x, y: s | (b or c))",
		"some x: some s, y: t | some x":   "some x: (some s), y: t | (some x)",
		"sum x: s | x = sum s":            "sum x: s | (x = (sum s))",
		"{ some a some x: s { b } 1 < c}": "{ (some a) (some x: s { b }) (1 < c) }",
		"a /* b */ + c // d":              "a + c -- e",
	} {
		var trees []string
		for _, spelling := range []string{text, want} {
			e, err := ParseExpr(core.Source{Text: spelling})
			if err != nil {
				t.Fatalf("%s: %v", spelling, err)
			}
			trees = append(trees, structure(e))
		}
		if trees[0] != trees[1] {
			t.Errorf("%s is not read as %s", text, want)
		}
	}
}

func TestFilesReadAlikeHoweverTheyAreSaved(t *testing.T) {
	const text = "sig Nœud { suivant: lone Nœud }\n// é\nrun {\n\tsome suivant\n} for 2\n"
	want, err := ParseFile("a.als", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	if at := want.Sigs[0].Fields[0].Source.Pos; at.Column != 12 {
		t.Errorf("the field is at %v, but columns count characters", at)
	}
	for _, saved := range []string{"\ufeff" + text, strings.ReplaceAll(text, "\n", "\r\n"), strings.ReplaceAll(text, "\n", "\r")} {
		if got, err := ParseFile("a.als", []byte(saved)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q reads differently: %v", saved, err)
		}
	}
	if _, err := ParseFile("a.als", []byte("\xff\xfes\x00i\x00g\x00")); err == nil || !strings.Contains(err.Error(), "UTF-8") {
		t.Errorf("UTF-16 gives %v", err)
	}
}

func TestLiterateFilesKeepTheirLines(t *testing.T) {
	for _, name := range []string{"a.md", "a.als"} {
		f, err := ParseFile(name, []byte("---\ntitle: sig B\n---\n```go\nsig C {}\n```\n```alloy\nsig A {}\n```\nsig D {}\n"))
		if err != nil || len(f.Sigs) != 1 || f.Sigs[0].Pos.Line != 8 {
			t.Errorf("%s: got %+v, %v", name, f, err)
		}
	}
}
