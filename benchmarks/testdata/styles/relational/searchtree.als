fun nodes[t: Tree]: set node { t.root.*(left + right) }
fun keys[t: Tree]: set Int { nodes[t].key }

pred isSearchTree[t: Tree] {
  let child = left + right, smaller = { a, b: node | a.key < b.key } {
    no iden & ^child
    left.*child in ~smaller
    right.*child in smaller
    child.~child in iden
  }
  #node = t.size
}
