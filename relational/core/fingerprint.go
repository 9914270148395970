package core

import (
	"fmt"
	"io"
)

// Fingerprint writes, for a hash, all that decides the meaning of a formula. It
// leaves out sources and the names of variables, and calls relations as name does.
func Fingerprint(w io.Writer, formula *Node, name func(RelID) string) {
	numbers := map[any]int{} // of nodes and variables, in the order in which they are met
	number := func(of any) int {
		if numbers[of] == 0 {
			numbers[of] = len(numbers) + 1
		}
		return numbers[of]
	}
	Walk(formula, func(n *Node) {
		fmt.Fprint(w, number(n), n.Op, n.Arity, n.Value)
		if n.Op == Rel {
			fmt.Fprint(w, name(n.Rel))
		}
		for _, v := range n.Vars {
			fmt.Fprint(w, " $", number(v))
		}
		for _, arg := range n.Args {
			fmt.Fprint(w, " ", number(arg))
		}
		fmt.Fprintln(w)
	})
}
