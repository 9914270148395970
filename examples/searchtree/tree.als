fun nodes[t: Tree]: set node { t.root.*(left + right) }
fun keys[t: Tree]: set Int { nodes[t].key }

pred isSearchTree[t: Tree] {
  all n: nodes[t] {
    n !in n.^(left + right)
    lone n.~(left + right)
    no n.left & n.right
    all less: n.left.*(left + right) | less.key < n.key
    all more: n.right.*(left + right) | more.key > n.key
  }
  t.size = #nodes[t]
}
