// Package both uses the Go API and has a contract for the command line.
package both

import _ "github.com/testera-go/testera"

//testera:post result = x
func same(x int) int { return x }
