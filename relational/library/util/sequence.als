// Sequences as atoms. No two have the same elements, and only those within the scope of Seq exist.
module util/sequence[elem]

open util/ordering[SeqIdx] as ord

sig SeqIdx {}
sig Seq { seqElems: SeqIdx -> lone elem }

fact { all s: Seq | ord/prevs[inds[s]] in inds[s] }
fact { all disj s, t: Seq | s.seqElems != t.seqElems }

fun firstIdx: SeqIdx { ord/first }
fun finalIdx: SeqIdx { ord/last }

fun at[s: Seq, i: SeqIdx]: lone elem { s.seqElems[i] }
fun inds[s: Seq]: set SeqIdx { indsOf[s, elem] }
fun elems[s: Seq]: set elem { at[s, SeqIdx] }
fun first[s: Seq]: lone elem { at[s, firstIdx] }
fun last[s: Seq]: lone elem { at[s, lastIdx[s]] }

fun lastIdx[s: Seq]: lone SeqIdx { ord/max[inds[s]] }
fun afterLastIdx[s: Seq]: lone SeqIdx { ord/min[SeqIdx - inds[s]] }
fun indsOf[s: Seq, e: elem]: set SeqIdx { s.seqElems.e }
fun idxOf[s: Seq, e: elem]: lone SeqIdx { ord/min[indsOf[s, e]] }
fun lastIdxOf[s: Seq, e: elem]: lone SeqIdx { ord/max[indsOf[s, e]] }

pred isEmpty[s: Seq] { no s.seqElems }
pred hasDups[s: Seq] { some e: elem | not lone indsOf[s, e] }
pred startsWith[s, prefix: Seq] { prefix.seqElems in s.seqElems }

// Whether the empty sequence exists, and each that is one of these elements longer than another.
private let closedUnder[extensions] {
  some s: Seq | isEmpty[s]
  all s: Seq, e: extensions[s] | some afterLastIdx[s] implies some longer: Seq | this/add[s, e, longer]
}

pred noDuplicates { no s: Seq | hasDups[s] }
pred allExist { closedUnder[Seq -> elem] }
pred allExistNoDuplicates { noDuplicates and closedUnder[{ s: Seq, e: elem - elems[s] }] }

// In what follows, result is the outcome of an operation on s.

private pred longerBy[result, s: Seq, count: Int] { #inds[result] = plus[#inds[s], count] }

pred rest[s, result: Seq] { some s.seqElems and result.seqElems = (ord/next).(s.seqElems) }
pred setAt[s: Seq, i: SeqIdx, e: elem, result: Seq] { result.seqElems = s.seqElems ++ (i -> e) }

pred add[s: Seq, e: elem, result: Seq] {
  longerBy[result, s, 1] and startsWith[result, s] and at[result, afterLastIdx[s]] = e
}

pred insert[s: Seq, i: SeqIdx, e: elem, result: Seq] {
  longerBy[result, s, 1]
  result.seqElems = ord/prevs[i] <: s.seqElems + i -> e + (ord/nexts[i] <: ord/prev).(s.seqElems)
}

// The elements of s stand in result from the index start on.
pred copy[s, result: Seq, start: SeqIdx] {
  all i: inds[s] | some j: indsOf[result, at[s, i]] |
    ord/gte[j, start] and #(ord/prevs[j] - ord/prevs[start]) = #ord/prevs[i]
}

pred append[s, t, result: Seq] {
  longerBy[result, s, #inds[t]] and startsWith[result, s] and copy[t, result, afterLastIdx[s]]
}

pred subseq[s, result: Seq, from, to: SeqIdx] {
  #inds[result] = #(SeqIdx - ord/prevs[from] - ord/nexts[to]) and ord/lte[from, to] and copy[result, s, from]
}
