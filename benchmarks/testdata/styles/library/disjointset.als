pred isForest[s: Set] {
  s.size = #s.records
  all i: Int | 0 <= i and i < s.size implies let r = s.records[i] {
    r.parent < s.size
    r.parent = i or r.rank < s.records[r.parent].rank
  }
  (sum i: s.records.inds | s.records[i].parent = i implies 1 else 0) <= (sum r: s.records.elems | r.rank = 0 implies 1 else 0)
}
