pred isFibonacciHeap[h: Heap] {
  left = ~right
  node.right = node
  parent = ~(child.*right)
  h.first.*right = node - parent.node
  some node implies one h.least and no h.least.parent
  all n: node {
    n.degree = #parent.n
    n.key >= (some n.parent implies n.parent else h.least).key
  }
  no iden & ^parent
  #node = h.size
}
