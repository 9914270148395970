fun heightOf[n: lone node]: Int { some n implies n.height else 0 }

pred isAVL[t: Tree] {
  tree[t.root, left, right]
  searchOrder[t.root, left, right, key]
  all n: t.root.*(left + right) | let l = heightOf[n.left], r = heightOf[n.right] {
    n.height = plus[max[l, r], 1]
    abs[minus[l, r]] <= 1
  }
}
