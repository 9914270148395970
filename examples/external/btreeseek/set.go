//go:build explore

// Package btreeseek checks the iterator of github.com/tidwall/btree.
//
// A node holds over a hundred keys before it splits, so at a small bound every
// tree is one leaf. Pre-filled states have several:
//
//	testera explore --tags explore --type Set --sizes 0..300 ./btreeseek
//
// The build tag hides it from testera check, which has no invariant to build inputs from.
package btreeseek

import "github.com/tidwall/btree"

// Set is an ordered set of integers.
type Set struct{ tree btree.Set[int] }

func (s *Set) Insert(key int) { s.tree.Insert(key) }

func (s *Set) Delete(key int) { s.tree.Delete(key) }

// Seek returns the least key that is not below the given one, or -1.
//
//testera:assert result == s.scanFor(key)
func (s *Set) Seek(key int) int {
	if iter := s.tree.Iter(); iter.Seek(key) {
		return iter.Key()
	}
	return -1
}

func (s *Set) scanFor(key int) int {
	found := -1
	s.tree.Scan(func(other int) bool {
		if other >= key {
			found = other
		}
		return other < key
	})
	return found
}
