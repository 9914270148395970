package alloy

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"

	"github.com/testera-go/testera/relational/circuit"
	"github.com/testera-go/testera/relational/core"
)

// WriteDIMACS writes clauses that have a solution just when the command has an
// instance. The tuples are the first variables, and a comment names each.
func (t *Task) WriteDIMACS(ctx context.Context, out io.Writer) error {
	p, err := t.build(ctx, true)
	if err != nil {
		return err
	}
	root, _ := p.breakSymmetry(swapLength)
	cnf, w := p.circuit.CNF(root, p.lits...), bufio.NewWriter(out)
	names := make([]string, len(p.values))
	for a, v := range p.values {
		names[a] = v.String()
	}
	for sig, atoms := range p.owned {
		for i, a := range atoms {
			names[a] = shortName(sig) + "$" + strconv.Itoa(i)
		}
	}
	fmt.Fprintf(w, "c %q\n", p.command.Text)
	for i, v := range p.variables {
		fmt.Fprintf(w, "c %d %s", i+1, p.relations[core.RelID(v.Relation)].Name)
		for _, a := range v.Tuple {
			fmt.Fprint(w, " ", names[a])
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintf(w, "p cnf %d %d\n", cnf.Vars, len(cnf.Heads))
	for i := range cnf.Heads {
		line := w.AvailableBuffer()
		for _, l := range cnf.Clause(i) {
			line = append(appendDIMACS(line, l), ' ')
		}
		_, _ = w.Write(append(line, "0\n"...)) // Flush reports the first error
	}
	return w.Flush()
}

func appendDIMACS(b []byte, l circuit.Lit) []byte {
	if l.Negated() {
		b = append(b, '-')
	}
	return strconv.AppendInt(b, int64(l.Node()), 10)
}
