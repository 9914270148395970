// Two atoms for truth values, with the usual gates.
module util/boolean

abstract sig Bool {}
one sig True extends Bool {}
one sig False extends Bool {}

pred isTrue[b: Bool] { no b & False }
pred isFalse[b: Bool] { no b & True }

private let truth[condition] = condition implies True else False

fun Not[b: Bool]: Bool { True + False - b }
fun And[a, b: Bool]: Bool { truth[isTrue[a + b]] }
fun Or[a, b: Bool]: Bool { truth[not isFalse[a + b]] }
fun Xor[a, b: Bool]: Bool { truth[a + b = Bool] }
fun Nand[a, b: Bool]: Bool { truth[not isTrue[a + b]] }
fun Nor[a, b: Bool]: Bool { truth[isFalse[a + b]] }
