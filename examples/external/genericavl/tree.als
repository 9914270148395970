fun nodes[t: Tree]: set node { t.root.*(left + right) }
fun entries[t: Tree]: Int -> Int { ~(nodes[t] <: key).value }

pred isAVL[t: Tree] {
  all n: nodes[t] {
    n !in n.^(left + right) and lone n.~(left + right) and no n.left & n.right
    all m: n.left.*(left + right) | m.key < n.key
    all m: n.right.*(left + right) | m.key > n.key
    n.height = plus[1, max[0 + n.(left + right).height]]
    let lean = minus[n.left.height, n.right.height] | lean >= -1 and lean <= 1
  }
}
