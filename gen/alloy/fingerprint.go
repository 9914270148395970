package alloy

import (
	"crypto/sha256"
	"fmt"

	"github.com/testera-go/testera/relational/core"
)

// Fingerprint returns a hash of what decides the instances of the command, in
// whichever modules that is written. Comments and file names have no part in it.
func (t *Task) Fingerprint() string {
	m, goal := t.model, t.goal
	hash := sha256.New()
	fmt.Fprintln(hash, goal.Relations, t.bitWidth, t.maxSeq, t.strings)
	for _, sig := range m.Sigs {
		fmt.Fprintln(hash, t.most[sig], t.certain[sig], t.possible[sig])
	}
	whole := core.New(core.And, append([]*core.Node{goal.Formula}, m.Facts...)...)
	core.Fingerprint(hash, whole, func(id core.RelID) string { return fmt.Sprint(" ", id) })
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}
