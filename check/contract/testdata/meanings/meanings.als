fun cells[l: List]: set cell { l.head.*next }
pred isWarm[c: Colour] { c = Red }
fun level[k: Key]: Int { plus[k, 1] }
