// Operations on Go's bool values.

pred isTrue[b: Bool] { b = True }
pred isFalse[b: Bool] { b = False }

fun Not[b: Bool]: Bool { b = True implies False else True }
fun And[a, b: Bool]: Bool { a = True implies b else False }
fun Or[a, b: Bool]: Bool { a = True implies True else b }
fun Xor[a, b: Bool]: Bool { a = b implies False else True }
fun Nand[a, b: Bool]: Bool { Not[And[a, b]] }
fun Nor[a, b: Bool]: Bool { Not[Or[a, b]] }
