package harness

import (
	"fmt"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	_ "github.com/testera-go/testera" // sets embedded.Source
	"github.com/testera-go/testera/internal/embedded"
	"github.com/testera-go/testera/internal/harness/generate"
	"github.com/testera-go/testera/internal/harness/gotool"
)

// A guest is this module's worker packages, as they appear inside the user's module.
type guest struct{ host *gotool.Module }

// guestDir starts with an underscore so that no pattern, as of -coverpkg, matches it.
const guestDir = "_testera"

func (g guest) importPath(dir string) string { return path.Join(g.host.Path, guestDir, dir) }

// files returns the packages in the given directories and those that they import, by path.
func (g guest) files(dirs []string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for i := 0; i < len(dirs); i++ {
		names, err := fs.Glob(embedded.Source, dirs[i]+"/*.go")
		if err != nil || len(names) == 0 {
			return nil, fmt.Errorf("the worker needs package %s, which is not embedded", dirs[i])
		}
		for _, name := range names {
			if strings.HasSuffix(name, "_test.go") {
				continue
			}
			text, imports, err := g.adapt(name)
			if err != nil {
				return nil, err
			}
			files[filepath.Join(g.host.Dir, guestDir, name)] = text
			for _, dir := range imports {
				if !slices.Contains(dirs, dir) {
					dirs = append(dirs, dir)
				}
			}
		}
	}
	return files, nil
}

// adapt returns a file with the import paths of the host, and the directories that
// it imports. A build constraint frees the file from the host's go line.
func (g guest) adapt(name string) (adapted []byte, imports []string, err error) {
	source, err := fs.ReadFile(embedded.Source, name)
	if err != nil {
		return nil, nil, err
	}
	text, condition := string(source), generate.GoVersion
	if first, rest, _ := strings.Cut(text, "\n"); constraint.IsGoBuild(first) {
		text, condition = rest, condition+" && ("+strings.TrimSpace(strings.TrimPrefix(first, "//go:build"))+")"
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
	if err != nil {
		return nil, nil, err
	}
	for _, spec := range file.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		dir, isOurs := strings.CutPrefix(importPath, embedded.Module+"/")
		if first, _, _ := strings.Cut(importPath, "/"); !isOurs && strings.Contains(first, ".") {
			return nil, nil, fmt.Errorf("%s runs in the worker, and so cannot import %s", name, importPath)
		}
		if isOurs {
			text = strings.Replace(text, spec.Path.Value, strconv.Quote(g.importPath(dir)), 1)
			imports = append(imports, dir)
		}
	}
	return []byte("//go:build " + condition + "\n\n" + text), imports, nil
}
