pred isBinomialHeap[h: Heap] {
  tree[h.head, child, sibling]
  let roots = h.head.*sibling, children = child.*sibling {
    parentLinks[roots, children, parent]
    heapOrder[roots, children, key]
    strictlySorted[h.head, sibling, degree]
    all n: roots.*children {
      n.degree = #n.children
      all c: n.children | c.degree = #c.^sibling
    }
    h.size = #roots.*children
  }
}
