open util/seqrel[E]

sig E {}
one sig H { s, t: SeqIdx -> E }

fact { isSeq[H.s] and isSeq[H.t] }

full: run { #H.s = 3 and H.s.hasDups and some H.t }
growing: check {
  let s = H.s | #s < 3 implies all e: E {
    s.add[e].butlast = s and s.add[e].last = e and s.insert[firstIdx, e].rest = s
    all i: s.inds | s.insert[i, e][i] = e and s.insert[i, e].delete[i] = s and s.setAt[i, e][i] = e
  }
}
joining: check {
  let s = H.s, t = H.t, both = s.append[t] | some s and plus[#s, #t] <= 3 implies {
    isSeq[both] and s in both and #both = plus[#s, #t]
    some t implies both.subseq[s.afterLastIdx, both.lastIdx] = t
  }
}
