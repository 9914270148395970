fun child: Node -> Node { { n: Node, c: n.Children[Int] } }
fun nodes[t: Tree]: set Node { t.Root.*child }
fun entries[t: Tree]: Int -> Int { ~(nodes[t] <: Key).Value }

// The height of a subtree is the number of different depths in it.
fun height[n: set Node]: Int { #{ m: n.*child, depth: #m.^Parent }[Node] }

pred isAVL[t: Tree] {
  no t.Root.Parent and t.size = #nodes[t]
  all n: nodes[t] | let left = n.Children[0], right = n.Children[1] {
    no left & right and all c: left + right | c.Parent = n
    all m: left.*child | m.Key < n.Key
    all m: right.*child | m.Key > n.Key
    n.b = minus[height[right], height[left]]
    n.b >= -1 and n.b <= 1
  }
}
