open util/graph[V]
open util/ternary

sig V { e: set V, t: V -> V }

columns: check { graph/rel/dom[e] = e.V and ran[e] = V.e }
functions: check {
  total[e, V] iff e in V -> some V
  functional[e, V] iff e in V -> lone V
  surjective[e, V] iff e in V some -> V
  injective[e, V] iff e in V lone -> V
  bijection[e, V, V] iff e in V one -> one V
}
orders: check {
  reflexive[e, V] iff V <: iden in e
  symmetric[e] iff all a: V, b: a.e | a in b.e
  antisymmetric[e] iff no disj a, b: V | a -> b + b -> a in e
  transitive[e] iff e = ^e
  totalOrder[e, V] implies (no V or one a: V | a.e = V)
  equivalence[e, V] implies all a: V, b: a.e | a.e = b.e
}
someOrder: run { totalOrder[e, V] and #V = 3 }
graphs: check {
  dag[e] iff no ^e & iden
  tree[e] iff no V or weaklyConnected[e] and injective[e, V] and #e = minus[#V, 1]
  ring[e] implies bijection[e, V, V]
  stronglyConnected[e] iff V -> V in *e
  all v: V | treeRootedAt[e, v] iff tree[e] and roots[e] = v
  leaves[e] = { v: V | no v.e } and innerNodes[e] = V - leaves[e]
} for 3 but 5 Int
someRing: run { ring[e] and #V = 3 }
ternaries: check {
  all a, b, c: V | a -> b -> c in t iff b -> a -> c in flip12[t]
  all a, b, c: V | a -> b -> c in t iff c -> b -> a in flip13[t]
  all a, b, c: V | a -> b -> c in t iff a -> c -> b in flip23[t]
  select13[t] = select12[flip23[t]] and mid[t] = ternary/dom[flip12[t]] and ternary/ran[t] = V.(select23[t])
}
builtinOrder: check { all v: V | pred/totalOrder[V, v, e] iff treeRootedAt[e, v] and functional[e, V] }
