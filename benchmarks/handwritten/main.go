// Handwritten runs Len on every binary tree or array heap up to a bound, and
// prints how many there are. Each generator knows its subject, changes its one
// value in place and trusts the method not to, so it marks how fast a general
// tool could hope to be.
package main

import (
	"fmt"
	"log"
	"os"
	"slices"
	"strconv"
)

var generators = map[string]func(bound int) int64{"binarytree": trees, "heaparray": heaps}

func main() {
	if len(os.Args) != 3 || generators[os.Args[1]] == nil {
		log.Fatal("usage: handwritten binarytree|heaparray BOUND")
	}
	bound, err := strconv.Atoi(os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(generators[os.Args[1]](bound))
}

type node struct{ left, right *node }

func (n *node) count() int {
	if n == nil {
		return 0
	}
	return 1 + n.left.count() + n.right.count()
}

// trees fills the links of a tree in breadth-first order, each with nothing or with the next node.
func trees(bound int) (count int64) {
	var root *node
	nodes, links := make([]node, bound), []**node{&root}
	for i := range nodes {
		links = append(links, &nodes[i].left, &nodes[i].right)
	}
	var fill func(link, size int)
	fill = func(link, size int) {
		for ; link <= 2*size && size < bound; link++ {
			*links[link] = &nodes[size]
			fill(link+1, size+1)
			*links[link] = nil
		}
		if count++; root.count() != size {
			log.Fatal("wrong size")
		}
	}
	fill(0, 0)
	return count
}

type heap struct {
	size  int
	cells []int
}

//go:noinline
func (h *heap) Len() int { return h.size }

// heaps gives each used cell every value up to its parent's.
func heaps(bound int) (count int64) {
	h := &heap{}
	var fill func(i int)
	fill = func(i int) {
		if i == h.size {
			if count++; h.Len() != i {
				log.Fatal("wrong size")
			}
			return
		}
		most := bound
		if i > 0 {
			most = h.cells[(i-1)/2]
		}
		for h.cells[i] = 0; h.cells[i] <= most; h.cells[i]++ {
			fill(i + 1)
		}
	}
	for length := range bound + 1 {
		for size := range length + 1 {
			h.size, h.cells = size, slices.Repeat([]int{-1}, length)
			fill(0)
		}
	}
	return count
}
