fun nodes[t: Tree]: set node { t.root.*(left + right) }
fun keys[t: Tree]: set Int { nodes[t].key }

pred isSearchTree[t: Tree] {
  tree[t.root, left, right]
  searchOrder[t.root, left, right, key]
  t.size = #nodes[t]
}
