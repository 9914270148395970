// Package godsredblack checks the red-black tree of github.com/emirpasic/gods.
package godsredblack

import (
	"github.com/emirpasic/gods/trees/redblacktree"
	"github.com/emirpasic/gods/utils"
)

var byInt = utils.IntComparator

//testera:invariant isRedBlack[this]
//testera:domain Comparator byInt
//testera:domain Node.Value 0..1
type Tree = redblacktree.Tree

//testera:pre some t
//testera:post (entries[t])' = entries[t] - k -> Int
func Remove(t *Tree, k int) { t.Remove(k) }

//testera:pre some t
//testera:domain v 0..1
//testera:post (entries[t])' = entries[t] ++ k -> v
func Put(t *Tree, k, v int) { t.Put(k, v) }
