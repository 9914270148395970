// Package godsavl checks the AVL tree of github.com/emirpasic/gods.
package godsavl

import "github.com/emirpasic/gods/trees/avltree"

//testera:invariant isAVL[this]
//testera:domain Comparator avltree.NewWithIntComparator().Comparator
//testera:domain Node.Value 0..1
type Tree = avltree.Tree

//testera:pre some t
//testera:post (entries[t])' = entries[t] - k -> Int
func Remove(t *Tree, k int) { t.Remove(k) }

//testera:pre some t
//testera:domain v 0..1
//testera:post (entries[t])' = entries[t] ++ k -> v
func Put(t *Tree, k, v int) { t.Put(k, v) }

//testera:pre some t
//testera:post (floor.Key)' = max[{ below: nodes[t].Key | below <= k }]
//testera:post found = True iff some floor
//testera:modifies nothing
func Floor(t *Tree, k int) (floor *avltree.Node, found bool) { return t.Floor(k) }
