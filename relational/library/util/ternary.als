// The columns of a ternary relation, picked and swapped.
module util/ternary

fun dom[r: univ -> univ -> univ]: set r.univ.univ { select12[r].univ }
fun mid[r: univ -> univ -> univ]: set r[univ].univ { select23[r].univ }
fun ran[r: univ -> univ -> univ]: set r[univ][univ] { select23[r][univ] }

fun select12[r: univ -> univ -> univ]: r.univ { r.univ }
fun select23[r: univ -> univ -> univ]: r[univ] { r[univ] }
fun select13[r: univ -> univ -> univ]: r.univ.univ -> r[univ][univ] { { a: dom[r], c: r[a][univ] } }

fun flip12[r: univ -> univ -> univ]: r[univ].univ -> r.univ.univ -> r[univ][univ] {
  { b: mid[r], a: dom[r], c: r[a][b] }
}

fun flip13[r: univ -> univ -> univ]: r[univ][univ] -> r[univ].univ -> r.univ.univ {
  { c: ran[r], b: mid[r], a: r.c.b }
}

fun flip23[r: univ -> univ -> univ]: r.univ.univ -> r[univ][univ] -> r[univ].univ {
  { a: dom[r], c: ran[r], b: r[a].c }
}
