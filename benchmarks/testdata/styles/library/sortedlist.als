pred isSortedRing[l: List] {
  one l.header
  doublyLinkedRing[l.header, ahead, behind]
  sorted[l.header, ahead, value]
  all e: l.header.*ahead | e.value = 0 iff e = l.header
  plus[l.size, 1] = #l.header.*ahead
}
