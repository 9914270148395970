// Package genericavl checks the AVL tree of github.com/zyedidia/generic.
// In v0.2.0, Size panics or miscounts.
package genericavl

import "github.com/zyedidia/generic/avl"

//testera:invariant isAVL[this]
//testera:domain less func(a, b int) bool { return a < b }
//testera:domain node.value 0..1
type Tree = avl.Tree[int, int]

//testera:pre some t
//testera:post result = #nodes[t]
//testera:modifies nothing
func Size(t *Tree) int { return t.Size() }

//testera:pre some t
//testera:post (entries[t])' = entries[t] - k -> Int
func Remove(t *Tree, k int) { t.Remove(k) }
