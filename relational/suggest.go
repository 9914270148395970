package relational

import "strings"

// Suggest returns "; did you mean X?" for the candidate that name is most
// likely a slip for, or nothing if none is close.
func Suggest(name string, candidates []string) string {
	const longest = 64 // the distance takes quadratic time
	typed := []rune(strings.ToLower(name))
	closest, least := "", min(len(typed)+1, 9)/3+1
	for _, candidate := range candidates {
		meant := []rune(strings.ToLower(candidate))
		if max(len(typed), len(meant)) > longest {
			continue
		}
		if d := editDistance(typed, meant); d < least && d < len(typed) {
			closest, least = candidate, d
		}
	}
	if closest == "" {
		return ""
	}
	return "; did you mean " + closest + "?"
}

// editDistance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func editDistance(a, b []rune) int {
	d := make([][]int, len(a)+1)
	for i := range d {
		d[i] = make([]int, len(b)+1)
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			d[i][j] = min(d[i-1][j], d[i][j-1], d[i-1][j-1]) + 1
			if a[i-1] == b[j-1] {
				d[i][j] = d[i-1][j-1]
			} else if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				d[i][j] = min(d[i][j], d[i-2][j-2]+1)
			}
		}
	}
	return d[len(a)][len(b)]
}
