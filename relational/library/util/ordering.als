// A total order on a sig, whose scope becomes exact. The loader supplies the
// relations Start and Step, so that a solver can fix them.
module util/ordering[exactly elem]

// Nothing uses this atom, but in the Alloy Analyzer an ordering adds one to univ.
private one sig Ord {}

fun first: one elem { Start }
fun last: one elem { elem - Step.elem }
fun next: elem -> elem { Step }
fun prev: elem -> elem { ~Step }

private fun later: elem -> elem { ^Step }

fun nexts[a: elem]: set elem { a.later }
fun prevs[a: elem]: set elem { later.a }

pred lt[a, b: elem] { a in later.b }
pred gt[a, b: elem] { a in b.later }
pred lte[a, b: elem] { a in later.b or a = b }
pred gte[a, b: elem] { a in b.later or a = b }

fun smaller[a, b: elem]: elem { a in later.b implies a else b }
fun larger[a, b: elem]: elem { a in later.b implies b else a }
fun min[s: set elem]: lone elem { s - s.later }
fun max[s: set elem]: lone elem { s - later.s }
