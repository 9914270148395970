// Package godslist checks the doubly linked list of github.com/emirpasic/gods.
// In v1.7.0, Insert leaves back links unset.
package godslist

import "github.com/emirpasic/gods/lists/doublylinkedlist"

//testera:invariant isList[this]
//testera:domain element.value 0..1
type List = doublylinkedlist.List

// Insert puts values at an index, or does nothing if that is out of range.
// Even v1.18.1 is only right for one value: change "one values" to see it fail.
//
//testera:pre some l and one values
//testera:domain index -1..bound
//testera:domain values 2..3
//testera:post (index < 0 or index > l.size) implies (contents[l])' = contents[l] else isInserted[l, index, values]
func Insert(l *List, index int, values ...any) { l.Insert(index, values...) }
