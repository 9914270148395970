pred isHeap[h: Heap] {
  h.size <= #h.cells
  maxHeapOrder[h.cells]
  all i: h.cells.inds | i < h.size implies h.cells[i] >= 0 else h.cells[i] < 0
}
