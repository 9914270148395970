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
	nodes, vars := map[*core.Node]int{}, map[*core.Var]int{}
	core.Walk(core.New(core.And, append([]*core.Node{goal.Formula}, m.Facts...)...), func(n *core.Node) {
		nodes[n] = len(nodes)
		fmt.Fprint(hash, "\n", n.Op, n.Arity, n.Rel, n.Value)
		for _, arg := range n.Args {
			fmt.Fprint(hash, " ", nodes[arg])
		}
		for _, v := range n.Vars {
			if vars[v] == 0 {
				vars[v] = len(vars) + 1
			}
			fmt.Fprint(hash, " v", vars[v])
		}
	})
	return fmt.Sprintf("%.8x", hash.Sum(nil))
}
