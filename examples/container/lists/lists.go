// Package lists checks container/list, through wrappers that carry the contracts.
//
// An element that is passed in may be in the list, in another list, or in none.
package lists

import "container/list"

// The directives of this alias apply to the library's type.
//
//testera:invariant isList[this]
//testera:scope List 3
type List = list.List

// Element has a value or none: the list never looks at it.
//
//testera:invariant this in List.root or (some list implies this in elements[list] else no next + prev)
//testera:domain Value nil, 1
type Element = list.Element

// PushBack wraps [list.List.PushBack].
//
//testera:pre some l
//testera:domain v nil, 1
//testera:post result !in Element and (result.Value)' = v
//testera:post (elements[l])' = elements[l] + result
//testera:post (order[l])' = order[l] + elements[l] -> result
func PushBack(l *List, v any) *Element { return l.PushBack(v) }

// InsertBefore wraps [list.List.InsertBefore].
//
//testera:pre some l and isHandle[mark]
//testera:domain v nil, 1
//testera:post some result iff mark in elements[l]
//testera:post (elements[l])' = elements[l] + result
//testera:post some result implies (result.Value)' = v and (result.next)' = mark
//testera:post othersKeepOrder[l, result]
func InsertBefore(l *List, v any, mark *Element) *Element { return l.InsertBefore(v, mark) }

// Remove wraps [list.List.Remove].
//
//testera:pre some l and isHandle[e]
//testera:post result = e.Value
//testera:post (elements[l])' = elements[l] - e
//testera:post othersKeepOrder[l, e]
//testera:case foreign some e.list - l
//testera:case removedBefore no e.list
func Remove(l *List, e *Element) any { return l.Remove(e) }

// MoveToFront wraps [list.List.MoveToFront].
//
//testera:pre some l and isHandle[e]
//testera:post e in elements[l] implies (l.root.next)' = e
//testera:post (elements[l])' = elements[l]
//testera:post othersKeepOrder[l, e]
//testera:modifies Element.next, Element.prev
func MoveToFront(l *List, e *Element) { l.MoveToFront(e) }

// MoveAfter wraps [list.List.MoveAfter].
//
//testera:pre some l and isHandle[e] and isHandle[mark]
//testera:post e != mark and e + mark in elements[l] implies (mark.next)' = e else next' = next
//testera:post (elements[l])' = elements[l]
//testera:post othersKeepOrder[l, e]
//testera:modifies Element.next, Element.prev
func MoveAfter(l *List, e, mark *Element) { l.MoveAfter(e, mark) }

// PushBackList wraps [list.List.PushBackList]. The two lists may be one.
//
//testera:pre some l and some other
//testera:post order[l] in (order[l])' and (l.len)' = plus[l.len, other.len]
//testera:post all e: elements[other] | let i = plus[l.len, index[other, e]] | (at[l, old[i]].Value)' = e.Value
//testera:case itself l = other
func PushBackList(l, other *List) { l.PushBackList(other) }
