package worker

// Loaded is the target that requests are about.
type Loaded struct{}

var builtIn []Extension
