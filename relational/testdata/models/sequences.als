sig E {}
one sig H { s, t: seq E }

bounded: check { #H.s <= 3 and isSeq[H.s] and (some H.s implies 0 in H.s.inds) } for 3
longer: run { #H.s = 5 } for 2 but 5 seq
reading: check {
  let s = H.s | some s implies s.first = s[0] and s.last = s[minus[#s, 1]] and s.lastIdx = minus[#s, 1]
  H.s.hasDups iff #H.s.elems < #H.s
  all e: H.s.elems | H.s[H.s.idxOf[e]] = e and H.s.idxOf[e] <= H.s.lastIdxOf[e]
} for 3
growing: check {
  let s = H.s | all e: E {
    #s < 3 implies s.add[e].butlast = s and s.add[e].last = e and s.insert[0, e].rest = s else s.add[e] = s
    #s < 3 implies all i: s.inds | s.insert[i, e][i] = e and s.insert[i, e].delete[i] = s
  }
} for 3
joining: check {
  let s = H.s, t = H.t, both = s.append[t] | plus[#s, #t] <= 3 implies {
    isSeq[both] and s in both and #both = plus[#s, #t]
    some t implies both.subseq[#s, both.lastIdx] = t
  }
} for 3
