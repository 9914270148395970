package testera

import (
	"embed"

	"github.com/testera-go/testera/internal/embedded"
)

// The command compiles the worker's packages into the user's module, wherever it is installed.
//
//go:embed check/*/*.go check/*/*/*.go gen/*/*.go relational/*/*.go symmetry/*.go internal/*/*.go
var source embed.FS

func init() { embedded.Source = source }
