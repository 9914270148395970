// Sequences indexed by seq/Int. The keyword seq opens this module. What would not fit in the scope of seq is cut off.
module util/sequniv

private open util/integer as ui

pred isSeq[s: Int -> univ] { s in seq univ }
pred isEmpty[s: Int -> univ] { no s }
pred hasDups[s: Int -> univ] { some e: elems[s] | not lone s.e }

fun inds[s: Int -> univ]: set Int { s.univ }
fun elems[s: Int -> univ]: set s[Int] { s[seq/Int] }
fun first[s: Int -> univ]: lone s[Int] { 0.s }
fun last[s: Int -> univ]: lone s[Int] { lastIdx[s].s }

fun lastIdx[s: Int -> univ]: lone Int { ui/max[s.univ] }
fun afterLastIdx[s: Int -> univ]: lone Int { ui/min[seq/Int - s.univ] }
fun indsOf[s: Int -> univ, e: univ]: set Int { s.e }
fun idxOf[s: Int -> univ, e: univ]: lone Int { ui/min[s.e] }
fun lastIdxOf[s: Int -> univ, e: univ]: lone Int { ui/max[s.e] }

private fun below[s: Int -> univ, i: Int]: s { ui/prevs[i] <: s }
private fun above[s: Int -> univ, i: Int]: s { ui/nexts[i] <: s }

fun rest[s: Int -> univ]: s { (seq/Int <: ui/next).s }
fun butlast[s: Int -> univ]: s { seq/Int <: below[s, lastIdx[s]] }
fun add[s: Int -> univ, e: univ]: s + seq/Int -> e { s + afterLastIdx[s] -> e }
fun setAt[s: Int -> univ, i: Int, e: univ]: s + seq/Int -> e { s ++ (i -> e) }
fun delete[s: Int -> univ, i: Int]: s { below[s, i] + (ui/next).(above[s, i]) }

fun insert[s: Int -> univ, i: Int, e: univ]: s + seq/Int -> e {
  seq/Int <: (below[s, i] + i -> e + (ui/prev).(i <: s + above[s, i]))
}

fun append[s, t: Int -> univ]: s + t {
  some s implies s + { to, from: seq/Int | from = ui/minus[ui/minus[to, lastIdx[s]], 1] }.t else t
}

fun subseq[s: Int -> univ, from, to: Int]: s {
  { i: seq/Int, j: seq/Int - ui/nexts[to] | i = ui/minus[j, from] }.s
}
