// Sequences as relations from an ordered sig of indices. What would not fit in the scope of SeqIdx is cut off.
module util/seqrel[elem]

open util/ordering[SeqIdx] as ord

sig SeqIdx {}

fun firstIdx: SeqIdx { ord/first }
fun finalIdx: SeqIdx { ord/last }

pred isSeq[s: SeqIdx -> elem] { s in SeqIdx -> lone elem and ord/prevs[s.elem] in s.elem }
pred isEmpty[s: SeqIdx -> elem] { no s }
pred hasDups[s: SeqIdx -> elem] { some e: elem | not lone s.e }

fun inds[s: SeqIdx -> elem]: set SeqIdx { s.elem }
fun elems[s: SeqIdx -> elem]: set elem { s[SeqIdx] }
fun first[s: SeqIdx -> elem]: lone elem { firstIdx.s }
fun last[s: SeqIdx -> elem]: lone elem { lastIdx[s].s }

fun lastIdx[s: SeqIdx -> elem]: lone SeqIdx { ord/max[s.elem] }
fun afterLastIdx[s: SeqIdx -> elem]: lone SeqIdx { ord/min[SeqIdx - s.elem] }
fun indsOf[s: SeqIdx -> elem, e: elem]: set SeqIdx { s.e }
fun idxOf[s: SeqIdx -> elem, e: elem]: lone SeqIdx { ord/min[s.e] }
fun lastIdxOf[s: SeqIdx -> elem, e: elem]: lone SeqIdx { ord/max[s.e] }

// Pairs each index with the one that is as far past origin as the first is past the start.
private fun offset[origin: SeqIdx]: SeqIdx -> SeqIdx {
  { i: SeqIdx, j: origin + ord/nexts[origin] | #ord/prevs[i] = #(ord/prevs[j] - ord/prevs[origin]) }
}

fun rest[s: SeqIdx -> elem]: SeqIdx -> elem { s[ord/next] }
fun butlast[s: SeqIdx -> elem]: SeqIdx -> elem { ord/prevs[lastIdx[s]] <: s }
fun add[s: SeqIdx -> elem, e: elem]: SeqIdx -> elem { s + afterLastIdx[s] -> e }
fun setAt[s: SeqIdx -> elem, i: SeqIdx, e: elem]: SeqIdx -> elem { s ++ (i -> e) }
fun delete[s: SeqIdx -> elem, i: SeqIdx]: SeqIdx -> elem { ord/prevs[i] <: s + s[ord/next :> ord/nexts[i]] }

fun insert[s: SeqIdx -> elem, i: SeqIdx, e: elem]: SeqIdx -> elem {
  ord/prevs[i] <: s + i -> e + s[ord/nexts[i] <: ord/prev]
}

// As in the Alloy Analyzer, t starts at the second index if s is empty.
fun append[s, t: SeqIdx -> elem]: SeqIdx -> elem { s + t[~(offset[ord/max[firstIdx + s.elem].(ord/next)])] }

fun subseq[s: SeqIdx -> elem, from, to: SeqIdx]: SeqIdx -> elem { s[offset[from] :> (to + ord/prevs[to])] }
