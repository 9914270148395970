// Properties of a directed graph on all the atoms of a sig.
module util/graph[node]

open util/relation as rel

pred undirected[edge: node -> node] { rel/symmetric[edge] }
pred noSelfLoops[edge: node -> node] { rel/irreflexive[edge] }

pred rootedAt[edge: node -> node, root: node] { no node - root.*edge }
pred stronglyConnected[edge: node -> node] { all v: node | rootedAt[edge, v] }
pred weaklyConnected[edge: node -> node] { stronglyConnected[edge + ~edge] }
pred ring[edge: node -> node] { rel/function[edge, node] and stronglyConnected[edge] }

pred dag[edge: node -> node] { rel/acyclic[edge, node] }
pred forest[edge: node -> node] { rel/injective[edge, node] and dag[edge] }
pred tree[edge: node -> node] { lone node - univ.edge and forest[edge] }
pred treeRootedAt[edge: node -> node, root: node] { rootedAt[edge, root] and forest[edge] }

fun roots[edge: node -> node]: set node { node - edge[node] }
fun leaves[edge: node -> node]: set node { node - edge.node }
fun innerNodes[edge: node -> node]: set node { node & edge.node }
