fun cells[l: List]: set cell { l.head.*next }

pred isSorted[l: List] { all c: cells[l] | some c.next implies c.value <= c.next.value }
