package testera

import (
	"embed"

	"github.com/testera-go/testera/internal/embedded"
)

// The command compiles the worker's packages into the user's module, wherever it is installed.
// The enumerator's are here too, so that checkpoints and shards can tell when it has changed.
//
//go:embed check/*/*.go check/*/*/*.go gen/*.go gen/*/*.go relational/*.go relational/*/*.go symmetry/*.go
var source embed.FS

func init() { embedded.Source = source }
