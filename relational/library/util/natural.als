// The natural numbers as atoms, as many as the scope of Natural. A result past the last is empty.
module util/natural

private open util/ordering[Natural] as ord
private open util/integer as integer

sig Natural {}
one sig Zero in Natural {}
lone sig One in Natural {}

fact { Zero = ord/first and Zero.(ord/next) in One }

private fun number[n: Natural]: Int { #ord/prevs[n] }

fun inc[n: Natural]: lone Natural { n.(ord/next) }
fun dec[n: Natural]: lone Natural { n.(ord/prev) }

fun add[a, b: Natural]: lone Natural { { total: Natural | number[total] = plus[number[a], number[b]] } }
fun sub[a, b: Natural]: lone Natural { { rest: Natural | number[a] = plus[number[b], number[rest]] } }
fun mul[a, b: Natural]: lone Natural { { area: Natural | number[area] = integer/mul[number[a], number[b]] } }
fun div[a, b: Natural]: lone Natural { { times: Natural | number[a] = integer/mul[number[b], number[times]] } }

pred lt[a, b: Natural] { ord/lt[a, b] }
pred lte[a, b: Natural] { ord/lte[a, b] }
pred gt[a, b: Natural] { ord/gt[a, b] }
pred gte[a, b: Natural] { ord/gte[a, b] }

fun min[s: set Natural]: lone Natural { ord/min[s] }
fun max[s: set Natural]: lone Natural { ord/max[s] }
