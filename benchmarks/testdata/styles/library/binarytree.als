pred isTree[t: Tree] {
  tree[t.root, left, right]
  t.size = #t.root.*(left + right)
}
