// Package embedded hands this module's own source to the harness builder.
package embedded

import "io/fs"

// Module is the path of this module.
const Module = "github.com/testera-go/testera"

// Source has the packages that run inside a worker. Only the root package can
// embed them, so it sets this variable.
var Source fs.FS
