fun nodes[t: Tree]: set Node { t.Root.*(Left + Right) }
fun entries[t: Tree]: Int -> Int { ~(nodes[t] <: Key).Value }

// The library's black is true.
pred isRedBlack[t: Tree] {
  no t.Root.Parent and t.size = #nodes[t]
  all n: nodes[t] {
    no n.Left & n.Right and all c: n.(Left + Right) | c.Parent = n and True in (n + c).color
    all m: n.Left.*(Left + Right) | m.Key < n.Key
    all m: n.Right.*(Left + Right) | m.Key > n.Key
  }
  t.Root.color != False
  all a, b: nodes[t] - (Left.Node & Right.Node) | #(a.*Parent & color.True) = #(b.*Parent & color.True)
}
