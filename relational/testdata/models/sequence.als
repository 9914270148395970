open util/sequence[E]

sig E {}

everyOne: run { allExist and #E = 2 } for 2 but 7 Seq
tooFew: run { allExist and #E = 2 } for 2 but 6 Seq expect 0
withoutRepeats: run { allExistNoDuplicates and #E = 2 } for 2 but 5 Seq
someAdd: run { some s, r: Seq, e: E | add[s, e, r] and not s.isEmpty }
adding: check { all s, r: Seq, e: E | add[s, e, r] implies r.last = e and r.lastIdx = s.afterLastIdx }
someInsert: run { some s, r: Seq, e: E | insert[s, firstIdx, e, r] and not s.isEmpty }
inserting: check { all s, r: Seq, e: E | insert[s, firstIdx, e, r] implies r.first = e and rest[r, s] }
someAppend: run { some s, t, r: Seq | append[s, t, r] and #s.inds = 1 and #t.inds = 2 }
joining: check { all s, t, r: Seq | append[s, t, r] and not t.isEmpty implies subseq[r, t, s.afterLastIdx, r.lastIdx] }
