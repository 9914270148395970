package gen

import "github.com/testera-go/testera/relational/core"

// PutOff overrides the guess at which pointers are secondary.
func (s *Space) PutOff(fields []core.RelID) { s.secondary = fields }
