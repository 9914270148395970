// A slice relates indexes to values, so h.values.v is the indexes that hold v.
fun copies[h: Heap, v: Int]: Int { #h.values.v }

pred othersStay[h: Heap, x: Int] {
  all v: h.values.elems + (h.values.elems)' - x | (copies[h, v])' = copies[h, v]
}
