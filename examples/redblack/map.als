fun nodes[m: Map]: set node { m.root.*(left + right) }

// The map that the tree stands for: from a key back to its node, and on to the value.
fun entries[m: Map]: Int -> Int { ~(nodes[m] <: key).value }

fun blacksAbove[n: node]: Int { #(n.*parent & red.False) }

pred isRedBlack[m: Map] {
  no m.root.parent
  m.root.red != True
  all n: nodes[m] {
    all child: n.(left + right) | child.parent = n
    no n.left & n.right
    all less: n.left.*(left + right) | less.key < n.key
    all more: n.right.*(left + right) | more.key > n.key
    n.red = True implies True !in n.(left + right).red
  }
  let ends = { n: nodes[m] | no n.left or no n.right } |
    all a, b: ends | blacksAbove[a] = blacksAbove[b]
  m.size = #nodes[m]
}
