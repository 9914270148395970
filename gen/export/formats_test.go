package export_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/testera-go/testera/gen/export"
	"github.com/testera-go/testera/gen/render/svg"
	"github.com/testera-go/testera/gen/search"
	"github.com/testera-go/testera/internal/browser"
	"github.com/testera-go/testera/internal/zoo"
)

// hostile returns inputs, and options, that have markup wherever they have text.
func hostile(t *testing.T, format export.Format, path string) (export.Source, export.Options) {
	t.Helper()
	e := open(t, zoo.Named("Texts"))
	var inputs []export.Input
	must(t, e.source(search.Options{}).Each(t.Context(), func(in export.Input) error {
		in.Class = zoo.Hostile
		inputs = append(inputs, in)
		return nil
	}))
	o := e.options(format, path)
	o.Header.Target = zoo.Hostile
	return export.List(inputs), o
}

const galleryProbe = `
const visible = () => [...document.querySelectorAll("figure")].filter(f => f.offsetWidth > 0);
const all = visible(), answer = {
	figures: all.length,
	drawn: all.filter(f => f.querySelector("svg").getBoundingClientRect().height > 20).length,
	injected: document.querySelectorAll("#x").length,
	heading: document.querySelector("h1").firstChild.textContent,
	class: all[0].querySelector("b").textContent,
	texts: all.map(f => JSON.parse(f.querySelector("pre").textContent).v.text).filter(t => typeof t == "string"),
	labels: [...document.querySelectorAll("svg text")].map(t => t.textContent),
};
const filter = document.querySelector("input");
filter.value = all[3].id;
filter.dispatchEvent(new Event("input"));
answer.filtered = visible().length;
return answer;`

func TestGalleryInABrowser(t *testing.T) {
	if err := svg.Available(); err != nil {
		t.Skip(err)
	}
	source, o := hostile(t, export.HTML, "")
	var page struct {
		Figures, Drawn, Injected, Filtered int
		Heading, Class                     string
		Texts, Labels                      []string
	}
	browser.Eval(t, written(t, source, o), galleryProbe, &page)
	if page.Figures != 40 || page.Drawn != 40 || page.Injected != 0 || page.Filtered != 1 {
		t.Errorf("%d figures, %d drawn, %d injected elements, and %d with one id", page.Figures, page.Drawn, page.Injected, page.Filtered)
	}
	if page.Heading != zoo.Hostile+" " || page.Class != zoo.Hostile || len(page.Texts) != 20 || page.Texts[0] != zoo.Hostile {
		t.Errorf("the heading is %q, a class %q, and the stored texts %q", page.Heading, page.Class, page.Texts)
	}
	if want := "text = " + strconv.Quote(zoo.Hostile); !slices.Contains(page.Labels, want) {
		t.Errorf("no picture says %s", want)
	}
}

func TestGraphvizReadsAFileOfGraphs(t *testing.T) {
	if err := svg.Available(); err != nil {
		t.Skip(err)
	}
	source, o := hostile(t, export.DOT, filepath.Join(t.TempDir(), "inputs.dot"))
	if header, _, _ := strings.Cut(string(written(t, source, o)), "\n"); !strings.Contains(header, `"count":40}`) {
		t.Errorf("the header is %s", header)
	}
	if n := strings.Count(run(t, "dot", "-Tsvg", o.Path), "</svg>"); n != 40 {
		t.Errorf("dot drew %d graphs", n)
	}
}

const pythonReader = `
import json, sys
with open(sys.argv[1], encoding="utf-8") as lines:
    header, *rows = map(json.loads, lines)
text = json.loads(sys.argv[2])
print(header["count"], len({row["id"] for row in rows}), sum(row["input"]["v"]["text"] == text for row in rows), header["target"] == text)
`

func TestPythonReadsLines(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip(err)
	}
	source, o := hostile(t, export.JSONLines, filepath.Join(t.TempDir(), "inputs.jsonl"))
	written(t, source, o)
	if got := run(t, "python3", "-c", pythonReader, o.Path, strconv.QuoteToASCII(zoo.Hostile)); strings.TrimSpace(got) != "40 40 20 True" {
		t.Errorf("got %s", got)
	}
}

// fullDisk takes some bytes and no more.
type fullDisk int

func (d *fullDisk) Write(p []byte) (int, error) {
	if *d -= fullDisk(len(p)); *d < 0 {
		return 0, syscall.ENOSPC
	}
	return len(p), nil
}

func TestAFailedWriteIsAnError(t *testing.T) {
	e := open(t, zoo.Named("Lists"))
	for _, format := range []export.Format{export.JSONLines, export.Go, export.DOT, export.Text, export.Count} {
		for _, n := range []int64{1, 1000} { // the error comes at the last flush, and before
			o := e.options(format, "")
			o.Stdout = new(fullDisk)
			if _, err := export.Write(t.Context(), e.source(search.Options{}).Limit(n), o); !errors.Is(err, syscall.ENOSPC) {
				t.Errorf("%s: got the error %v", format, err)
			}
		}
	}
}

func TestAnUnfinishedCorpusLeavesNothing(t *testing.T) {
	stopped := errors.New("stopped")
	for _, format := range []export.Format{export.JSONLines, export.Go, export.DOT, export.Fuzz} {
		dir := t.TempDir()
		whole, o := hostile(t, format, filepath.Join(dir, "corpus"))
		_, err := export.Write(t.Context(), func(ctx context.Context, yield func(export.Batch) error) error {
			return errors.Join(whole(ctx, yield), stopped)
		}, o)
		if left, _ := os.ReadDir(dir); !errors.Is(err, stopped) || len(left) > 0 {
			t.Errorf("%s: got the error %v, and the files %v", format, err, left)
		}
	}
}
