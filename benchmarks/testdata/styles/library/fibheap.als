pred isFibonacciHeap[h: Heap] {
  let roots = h.first.*right, children = child.*right {
    all start: h.first + node.child | doublyLinkedRing[start, right, left]
    parentLinks[roots, children, parent]
    heapOrder[roots, children, key]
    some roots iff some h.least
    h.least in roots
    all r: roots | h.least.key <= r.key
    all n: roots.*children | n.degree = #n.children
    h.size = #roots.*children
  }
}
