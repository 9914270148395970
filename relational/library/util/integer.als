// Arithmetic and order on the integers of the bit width. Every module opens this one.
module util/integer

fun plus[a, b: Int]: Int { a fun/add b }
fun add[a, b: Int]: Int { a fun/add b }
fun minus[a, b: Int]: Int { a fun/sub b }
fun sub[a, b: Int]: Int { a fun/sub b }
fun mul[a, b: Int]: Int { a fun/mul b }
fun div[a, b: Int]: Int { a fun/div b }
fun rem[a, b: Int]: Int { a fun/rem b }
fun negate[a: Int]: Int { minus[0, a] }
fun signum[a: Int]: Int { pos[a] implies 1 else neg[a] implies -1 else 0 }

pred eq[a, b: Int] { sum[a] = sum[b] }
pred lt[a, b: Int] { a < b }
pred lte[a, b: Int] { a <= b }
pred gt[a, b: Int] { b < a }
pred gte[a, b: Int] { b <= a }

pred zero[a: Int] { 0 = a }
pred pos[a: Int] { 0 < a }
pred neg[a: Int] { a < 0 }
pred nonneg[a: Int] { 0 <= a }
pred nonpos[a: Int] { a <= 0 }

fun min: one Int { fun/least[Int] }
fun max: one Int { fun/greatest[Int] }
fun min[s: set Int]: lone Int { fun/least[s] }
fun max[s: set Int]: lone Int { fun/greatest[s] }
fun smaller[a, b: Int]: Int { b <= a implies sum[b] else sum[a] }
fun larger[a, b: Int]: Int { b <= a implies sum[a] else sum[b] }

fun next: Int -> Int { fun/next }
fun prev: Int -> Int { ~fun/next }
fun nexts[a: Int]: set Int { a.^fun/next }
fun prevs[a: Int]: set Int { ^fun/next.a }

// Between the atoms of a chain and their distances from its start.
fun elem2int[atom: univ, step: univ -> univ]: lone Int { #(atom.^~step) }
fun int2elem[distance: Int, step: univ -> univ, chain: set univ]: lone chain {
  { atom: chain | eq[elem2int[atom, step], distance] }
}
