package orderedmaps

// load fills a map through its own API.
func load(m Map, keys []int) Map {
	for i, key := range keys {
		m.Put(key, i)
	}
	return m
}

// Lookup is what Get returns.
type Lookup struct {
	Value int
	OK    bool
}

// Get times a lookup, in a map of the keys.
//
//testera:compare newMap
//testera:domain newMap GodsRedBlack, GodsAVL, GoogleBTree, TidwallBTree, SortedSlice
//testera:domain keys 0..2*bound
//testera:domain key 0..2*bound
//testera:pre oddKeys[keys, key]
//testera:modifies nothing
func Get(newMap func() Map, keys []int, key int) (timed func(), found func() Lookup) {
	m := load(newMap(), keys)
	var result Lookup
	return func() { result.Value, result.OK = m.Get(key) }, func() Lookup { return result }
}

// Put times an insertion or a replacement.
//
//testera:compare newMap
//testera:domain newMap GodsRedBlack, GodsAVL, GoogleBTree, TidwallBTree, SortedSlice
//testera:domain keys 0..2*bound
//testera:domain key 0..2*bound
//testera:pre oddKeys[keys, key]
func Put(newMap func() Map, keys []int, key int) (timed func(), after func() []int) {
	m := load(newMap(), keys)
	return func() { m.Put(key, 0) }, m.Keys
}

// Delete times a removal.
//
//testera:compare newMap
//testera:domain newMap GodsRedBlack, GodsAVL, GoogleBTree, TidwallBTree, SortedSlice
//testera:domain keys 0..2*bound
//testera:domain key 0..2*bound
//testera:pre oddKeys[keys, key]
func Delete(newMap func() Map, keys []int, key int) (timed func(), after func() []int) {
	m := load(newMap(), keys)
	return func() { m.Delete(key) }, m.Keys
}
