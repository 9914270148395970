package main

import "testing"

// The counts are Korat's.
func TestCounts(t *testing.T) {
	if trees, heaps := trees(8), heaps(6); trees != 2056 || heaps != 13139 {
		t.Errorf("got %d trees and %d heaps", trees, heaps)
	}
}
