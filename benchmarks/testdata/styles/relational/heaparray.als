pred isHeap[h: Heap] {
  h.size <= #h.cells
  h.cells.(-1) = { i: h.cells.inds | i >= h.size }
  all i, j: h.cells.inds | (j = plus[mul[2, i], 1] or j = plus[mul[2, i], 2]) implies h.cells[i] >= h.cells[j]
}
