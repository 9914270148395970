fun elements[l: List]: set element { l.first.*next }
fun contents[l: List]: Int -> Int { ~{ e: elements[l], i: #e.^prev }.value }

pred isList[l: List] {
  no l.first.prev
  all e: elements[l] | some e.next implies e.next.prev = e
  l.last = elements[l] - next.element
  l.size = #elements[l]
}

pred isInserted[l: List, index: Int, values: seq Int] {
  (l.size)' = plus[l.size, #values]
  all i: values.inds | (contents[l])'[plus[index, i]] = values[i]
  all i: contents[l].Int | (contents[l])'[i < index implies i else plus[i, #values]] = contents[l][i]
}
