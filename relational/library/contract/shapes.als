// The shapes that Go data structures commonly have. Each speaks of what its
// root reaches, says as much as it can about one node at a time, and counts nothing.

// From each object to the elements of its slice, array or map.
fun links[f: univ -> univ -> univ]: f.univ.univ -> univ.(univ.f) { { n: f.univ.univ, m: univ.(n.f) } }

pred list[head: set univ, next: univ -> univ] {
  all n: head.*next | n !in n.^next
}
