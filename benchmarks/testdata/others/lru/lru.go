// Package lru has caches: a map into a doubly linked list.
package lru

//testera:invariant doublyLinked[newest, oldest, next, prev]
//testera:invariant index = ~(newest.*next <: key)
//testera:invariant #index <= limit
type Cache struct {
	limit          int
	index          map[int]*entry
	newest, oldest *entry
}

type entry struct {
	prev, next *entry
	key        int
	dirty      bool
}

//testera:post result = #c.index
func (c *Cache) Len() int { return len(c.index) }
