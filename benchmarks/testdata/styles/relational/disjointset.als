pred isForest[s: Set] {
  s.size = #s.records
  let up = s.records.parent, ranks = s.records.rank {
    up.elems in s.records.inds
    all i, j: s.records.inds | i -> j in up - iden implies ranks[j] > ranks[i]
    #(up & iden) <= #ranks.0
  }
}
