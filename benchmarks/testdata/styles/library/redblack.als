fun nodes[t: Tree]: set node { t.root.*(left + right) }

pred isRedBlack[t: Tree] {
  tree[t.root, left, right]
  parentLinks[t.root, left, right, parent]
  searchOrder[t.root, left, right, key]
  all n: nodes[t] | n.red = True implies n.parent.red != True
  lone { blacks: range[0, t.size] | some n: nodes[t] {
    no n.left or no n.right
    blacks = #{ a: n.*parent | a.red = False }
  } }
  t.size = #nodes[t]
}
