// Package scalar has an invariant that is refused, and a target that it does not concern.
package scalar

//testera:invariant items > 0
type positive int

// want Halve: belongs on a struct
//
//testera:post result <= p
func Halve(p positive) positive { return p / 2 }

// want Double: 3
//
//testera:post result = mul[n, 2]
func Double(n int) int { return 2 * n }
