package trivial

import "testing"

// TestNothing measures what go test itself takes.
func TestNothing(*testing.T) {}
