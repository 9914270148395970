package core

import (
	"bytes"
	"encoding/gob"
)

// Portable is a node that encoding/gob can send. Gob by itself would copy a
// shared operand for each parent, and lose the identity of variables.
type Portable struct{ Node *Node }

// flatDAG lists nodes with their operands first, and so the root last.
type flatDAG struct {
	Nodes []flatNode
	Vars  []Var
}

type flatNode struct {
	Node       Node // without Args and Vars
	Args, Vars []int
}

// GobEncode implements [gob.GobEncoder].
func (p Portable) GobEncode() ([]byte, error) {
	var dag flatDAG
	nodes, vars := map[*Node]int{}, map[*Var]int{}
	flatten := func(n *Node) {
		flat := flatNode{Node: *n}
		flat.Node.Args, flat.Node.Vars = nil, nil
		for _, arg := range n.Args {
			flat.Args = append(flat.Args, nodes[arg])
		}
		for _, v := range n.Vars {
			if _, ok := vars[v]; !ok {
				vars[v], dag.Vars = len(dag.Vars), append(dag.Vars, *v)
			}
			flat.Vars = append(flat.Vars, vars[v])
		}
		nodes[n], dag.Nodes = len(dag.Nodes), append(dag.Nodes, flat)
	}
	if p.Node != nil {
		Walk(p.Node, flatten)
	}
	var data bytes.Buffer
	err := gob.NewEncoder(&data).Encode(dag)
	return data.Bytes(), err
}

// GobDecode implements [gob.GobDecoder], for data that GobEncode wrote.
func (p *Portable) GobDecode(data []byte) error {
	var dag flatDAG
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&dag); err != nil {
		return err
	}
	p.Node = nil
	for i, flat := range dag.Nodes {
		p.Node = &dag.Nodes[i].Node
		for _, arg := range flat.Args {
			p.Node.Args = append(p.Node.Args, &dag.Nodes[arg].Node)
		}
		for _, v := range flat.Vars {
			p.Node.Vars = append(p.Node.Vars, &dag.Vars[v])
		}
	}
	return nil
}
