pred isTable[s: Set] {
  all i: s.buckets.inds {
    list[s.buckets[i], next]
    all c: s.buckets[i].*next | rem[c.key, 3] = i
  }
  all disj a, b: cell | a.key != b.key
  s.count = #cell
}
