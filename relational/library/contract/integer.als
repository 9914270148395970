// Arithmetic on the unbounded integers of a contract.

fun plus[a, b: Int]: Int { a fun/add b }
fun add[a, b: Int]: Int { a fun/add b }
fun minus[a, b: Int]: Int { a fun/sub b }
fun sub[a, b: Int]: Int { a fun/sub b }
fun mul[a, b: Int]: Int { a fun/mul b }
fun div[a, b: Int]: Int { a fun/div b }
fun rem[a, b: Int]: Int { a fun/rem b }
fun negate[a: Int]: Int { 0 fun/sub a }
fun abs[a: Int]: Int { a < 0 implies negate[a] else int[a] }
fun signum[a: Int]: Int { a > 0 implies 1 else a < 0 implies -1 else 0 }

pred eq[a, b: Int] { int[a] = int[b] }
pred lt[a, b: univ] { a < b }
pred lte[a, b: univ] { a <= b }
pred gt[a, b: univ] { a > b }
pred gte[a, b: univ] { a >= b }

pred zero[a: Int] { a = 0 }
pred pos[a: Int] { a > 0 }
pred neg[a: Int] { a < 0 }
pred nonpos[a: Int] { a <= 0 }
pred nonneg[a: Int] { a >= 0 }

fun min[s: set Int]: lone Int { fun/least[s] }
fun max[s: set Int]: lone Int { fun/greatest[s] }
fun min[a, b: Int]: Int { smaller[a, b] }
fun max[a, b: Int]: Int { larger[a, b] }
fun min[s: set String]: lone String { { x: s | no y: s | y < x } }
fun max[s: set String]: lone String { { x: s | no y: s | y > x } }
fun min[s: set Float]: lone Float { { x: s | no y: s | y < x } }
fun max[s: set Float]: lone Float { { x: s | no y: s | y > x } }
fun smaller[a, b: Int]: Int { b < a implies int[b] else int[a] }
fun larger[a, b: Int]: Int { b > a implies int[b] else int[a] }

// From low to high, both included.
fun range[low, high: Int]: set Int { fun/range[low, high] }

fun next[s: set Int]: set Int { { i: range[plus[min[s], 1], plus[max[s], 1]] | minus[i, 1] in s } }
fun prev[s: set Int]: set Int { { i: range[minus[min[s], 1], minus[max[s], 1]] | plus[i, 1] in s } }
