fun nodes[t: Tree]: set Node { t.Root.*(Left + Right) }
fun entries[t: Tree]: Int -> Int { ~(nodes[t] <: Key).Value }
fun blacks: set Node { color.True }
pred isRedBlack[t: Tree] {
  no t.Root.Parent and t.Root in blacks and t.size = #nodes[t]
  all n: nodes[t] {
    all c: n.(Left + Right) | c.Parent = n and n.Left != n.Right and some (n + c) & blacks
    all m: n.Left.*(Left + Right) | m.Key < n.Key
    all m: n.Right.*(Left + Right) | m.Key > n.Key
  }
  all a, b: nodes[t] - (Left.Node & Right.Node) | #(a.*Parent & blacks) = #(b.*Parent & blacks)
}
