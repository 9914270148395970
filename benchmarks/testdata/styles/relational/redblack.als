fun nodes[t: Tree]: set node { t.root.*(left + right) }

pred isRedBlack[t: Tree] {
  parent = ~(left + right)
  no t.root.parent
  no left & right
  no red.True.parent & red.True
  all a, b: node {
    b in a.left.*(left + right) implies b.key < a.key
    b in a.right.*(left + right) implies a.key < b.key
  }
  some height: 0 + range[1, t.size] |
    all n: node - (left.node & right.node) | #(n.*parent - red.True) = height
  #node = t.size
}
