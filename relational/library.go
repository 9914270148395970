package relational

import (
	"embed"
	"io/fs"
	"strings"
	"sync"

	"github.com/testera-go/testera/relational/syntax"
)

// library holds the util modules of models, and under contract what stands in for them with unbounded integers.
//
//go:embed library
var library embed.FS

const (
	// libraryPrefix starts the file name in the positions of the library's text.
	libraryPrefix = "<library>/"
	shapesFile    = libraryPrefix + "contract/shapes.als"
)

var parsedLibrary sync.Map

// libraryFile returns a module of the library, or nil if it has none of that path.
func libraryFile(path string) *syntax.File {
	if file, ok := parsedLibrary.Load(path); ok {
		return file.(*syntax.File)
	}
	text, err := library.ReadFile("library/" + path + ".als")
	if err != nil {
		return nil
	}
	file, err := syntax.ParseFile(libraryPrefix+path+".als", text)
	if err != nil {
		panic(err)
	}
	first, _ := parsedLibrary.LoadOrStore(path, file) // modules are told apart by address
	return first.(*syntax.File)
}

// utilModules lists the modules that a model can open with no file of its own.
func utilModules() []string {
	names, _ := fs.Glob(library, "library/util/*.als") // only a bad pattern fails
	for i, name := range names {
		names[i] = strings.TrimSuffix(strings.TrimPrefix(name, "library/"), ".als")
	}
	return names
}
