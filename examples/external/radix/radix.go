// Package radix checks the iterator of github.com/hashicorp/go-immutable-radix.
// In v1.3.0, SeekLowerBound panics on some bounds, and misses a key that extends another.
package radix

import iradix "github.com/hashicorp/go-immutable-radix"

// From returns what an iterator over the keys yields after SeekLowerBound.
//
//testera:post result.elems = { k: keys | k >= least }
//testera:post all i, j: result.inds | i < j implies result[i] < result[j]
func From(keys map[string]struct{}, least string) (result []string) {
	tree := iradix.New()
	for key := range keys {
		tree, _, _ = tree.Insert([]byte(key), nil)
	}
	iterator := tree.Root().Iterator()
	iterator.SeekLowerBound([]byte(least))
	for key, _, ok := iterator.Next(); ok; key, _, ok = iterator.Next() {
		result = append(result, string(key))
	}
	return result
}

// FromKey resumes an iteration at a key that is in the tree.
//
//testera:pre key in keys
//testera:post result.elems = { k: keys | k >= key }
func FromKey(keys map[string]struct{}, key string) []string { return From(keys, key) }
