// Package godsredblack checks the red-black tree of github.com/emirpasic/gods.
package godsredblack

import "github.com/emirpasic/gods/trees/redblacktree"

//testera:invariant isRedBlack[this]
//testera:domain Comparator redblacktree.NewWithIntComparator().Comparator
//testera:domain Node.Value 0..1
type Tree = redblacktree.Tree

//testera:pre some t
//testera:post (entries[t])' = entries[t] - k -> Int
func Remove(t *Tree, k int) { t.Remove(k) }
