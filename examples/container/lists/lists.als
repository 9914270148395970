// The elements form a ring with l.root, a sentinel that the list holds by value.
fun elements[l: List]: set Element { l.root.^next - l.root }

// Each element, and those that come after it.
fun order[l: List]: Element -> Element { ^(elements[l] <: next :> elements[l]) }

fun index[l: List, e: Element]: Int { #order[l].e }
fun at[l: List, i: Int]: set Element { { e: elements[l] | index[l, e] = i } }

pred isList[l: List] {
  no l.root.list and no l.root.Value
  // The ring of a zero List is not closed yet.
  no l.root.(next + prev) or all e: l.root.*next | e.next.prev = e
  all e: elements[l] | e.list = l
  l.len = #elements[l]
}

// Callers never get hold of a sentinel.
pred isHandle[e: Element] { some e and e !in List.root }

pred othersKeepOrder[l: List, e: set Element] {
  all a, b: elements[l] - e | a -> b in order[l] iff a -> b in (order[l])'
}
