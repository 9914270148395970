pred isBinomialHeap[h: Heap] {
  no iden & ^(child + sibling)
  parent = ~(child.*sibling)
  no h.head.*sibling.parent
  all n: node {
    n.degree = #parent.n
    some n.parent implies n.key >= n.parent.key and n.degree = #n.^sibling
    no n.parent and some n.sibling implies n.degree < n.sibling.degree
  }
  #node = h.size
}
