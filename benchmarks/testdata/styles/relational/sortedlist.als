pred isSortedRing[l: List] {
  some l.header
  behind = ~ahead
  entry = l.header.^ahead
  value.0 = l.header
  all a, b: entry - l.header | a -> b in ahead implies a.value <= b.value
  l.size = minus[#entry, 1]
}
