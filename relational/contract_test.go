package relational_test

import (
	"strings"
	"testing"

	"github.com/testera-go/testera/internal/reference"
	"github.com/testera-go/testera/relational/core"
)

// A search tree of the keys 1, 2 and 3, to which the call adds 4, among other things.
const insertion = `
	sig Tree = t
	sig node = a, b, c => a, b, c, d
	sig List = l
	sig cell = p, q
	sig Circle = o
	sig Box = x
	sig one/Item = i
	sig two/Item = j
	interface Shape Circle|Box
	interface Key Int
	field Tree.root node = t b
	field Tree.size Int = t 3 => t 4
	field Tree.set Int* = t 1, t 5
	field Tree.name String = t "ab"
	field Tree.load Float = t 0.5
	field Tree.index String,node = t "a" a, t "b" b
	field node.left node = b a
	field node.right node = b c => b c, c d
	field node.parent node = a b, c b => a b, c b, d c
	field node.key Int = a 1, b 2, c 3 => a 1, b 2, c 3, d 4
	field node.red Bool = a True, b False, c True => a False, b False, c False, d True
	field node.children Int,node = b 0 a, b 1 c => b 0 a, b 1 c, c 0 d
	field List.head cell = l p
	field List.first cell = l p
	field List.size Int = l 2
	field cell.next cell = p q
	field cell.prev cell = q p
	field cell.key Int = p 7, q 8
	field Circle.area Int = o 3
	field Box.area Int = x 4
	const Limit Int = 10
	const Greeting String = "hi"
	param t Tree = t
	param l List = l
	param key Int = 4
	param max Int = 9
	param sum Int,Int = 0 1
	param xs Int,Int = 0 5, 1 3, 2 5 => 0 3, 1 5, 2 5
	param empty Int,Int =
	param words Int,String = 0 "a", 1 "b"
	param shapes Int,Circle|Box = 0 o, 1 x
	result result node = d
	result ok Bool = True
	result at Int = 1
`

const treeFile = `
open util/relation as rel
open util/graph[node]
open util/ternary
fun nodes[t: Tree]: set node { t.root.*(left + right) }
fun nodes[l: List]: set cell { l.head.*next }
fun nodes[m: Missing]: set node { m.what }
fun keys[t: Tree]: set Int { nodes[t].key }
fun size[t: Tree]: Int { #nodes[t] }
fun node.depth: Int { #this.^parent }
fun min[t: Tree]: Int { 99 }
fun find[t: Tree, k: Int]: lone node { nodes[t] & key.k }
pred grows[s: set Int, k: Int] { s' = s + k }
pred shuffled[s: seq Int] { s' != s and s'.elems = s.elems }
pred ascending[s: Int -> univ] { all i: s.inds - 0 | s[minus[i, 1]] < s[i] }
pred even[i: Key] { rem[i, 2] = 0 }
pred endless[n: node] { endless[n.left] }
pred slip[n: node] { n.kye > 0 }
let below = left + right
let unchanged[e] { e' = e }
let twice[f, x] = f[f[x]]
let holds[p, x] { p[x] }
let loop[x] = loop[x]
`

// truths each hold of the insertion.
const truths = `
post (keys[t])' = keys[t] + key
post keys[t]' = keys[t] + key
post t.keys' = t.keys + key and keys'[t] = keys[t]' and xs.first' = 3 and l.first' = l.head and t.size' = 4
post result in t.root.*(links[children']) and result !in t.root.*(links[children]) and links[children]' = (left + right)'
post after key in keys[t]
post key !in keys[t]
post after keys[t] = old[keys[t]] + key
post after (after t.size = 4)
post after old[t.size] = 3 and t.size = 3
post old[t.size'] = 4
post t.size' = plus[t.size, 1] and t.size' = t.size.plus[1]
post #node' = 4 and #node = 3 and one node' - node
post grows[keys[t], key]
post let s = keys[t] | s' = s + key
post let s = old[keys[t]] | after keys[t] = s + key
post shuffled[xs] and xs'[0] = 3 and xs[0] = 5
post unchanged[t.root] and not unchanged[t.size]
post result.key' = key and result in node' and result !in node
post (result.parent.key)' = 3
post after all n: result.^parent | n.key < result.key
post no old[result.key] and no (result & node).key
post xs[at] = 3 and t.root.children[at].key = 3
post ok = boolean/True and isTrue[ok] and Not[ok] = False and ok in Bool
pre t.size = size[t] and l.size = #nodes[l] and l.size = #l.nodes
pre t.root.left.depth = 1
pre min[t] = 99 and min[keys[t]] = 1
pre max[keys[t]] = 3 and max = 9 and max[key, max] = 9 and min[key, max] = 4
pre all n: nodes[t] | n.key < key
pre #(List <: size) = 1 and size :> 3 = t -> 3 and (key > 0 implies size else none -> none)[l] = 2 and t -> 3 in size & Tree -> Int
pre t.name != "\"\\\n\t" and some ~key[7].next and l.head in (^next).cell
pre l.first = l.head and xs.first = 5
pre l.head.*next.key = 7 + none + 8
pre t.root.*below = node
pre twice[next, l.head] = none
pre holds[even, key]
pre find[t, 2] = t.root and plus[find[t, 2].key, 1] = 3
pre max[key + max] = 9 and min[t.size + key + 7] = 3
pre key in Key and xs[Key] = xs.elems and height[t.root, below] = 2 and height[t.root.parent, below] = 0
pre min[words.elems] = "a" and max[words.elems] = "b"
pre max[t.load + 0.75] = 0.75
pre max[1 + 2] = 2
pre no min[empty.elems]
pre key in -1 + 0 + 4
pre all i: 1 + 2 | i < 3
pre 5 in t.set_ and t.set_ - 5 = 1
pre key < Limit and Greeting = "hi"
pre mul[4000000000, 4000000000] > 9223372036854775807
pre div[-7, 2] = -3 and rem[-7, 2] = -1 and negate[key] = -4 and abs[-3] = 3 and signum[-9] = -1
pre 1 << 3 = 8 and -8 >> 1 = -4 and 0x10 = 16
pre (sum n: node | n.key) = 6 and (sum keys[t]) = 6 and sum_[0] = 1 and keys[t].sum = 6 and keys[t] > 5
pre (key > 0 implies 1 else 2) = 1 and (key < 0 implies none else t.root) = t.root
pre key > 9 implies no node else some node
pre t.name > "a" and t.name <= "ab" and t.name >= "ab" and t.name < "b" and t.name != ""
pre t.load > 0 and t.load < 1 and t.load = 0.5 and t.load >= -0.25 and t.load in 0 + 0.5
pre ascending[words] and not ascending[xs]
pre t.index["a"].key = 1 and #t.index[String] = 2 and t.index.inds = "a" + "b"
pre t.root.children[Int] = t.root.(left + right) and t.root.children.elems = t.root.below
pre t.root.*(links[children]) = node
pre shapes[0].area = 3 and shapes[1].area = 4 and plus[shapes[0].area, 1] = 4 and #Shape = 2
pre some shapes[0] & Circle and shapes.elems in Shape
pre #one_/Item = 1 and no one_/Item & two/Item and main/Tree = t
pre no iden & ^next and next in cell -> lone cell and next in cell lone -> cell and xs in Int -> lone Int
pre ternary/mid[children] = 0 + none + 1 and dag[below] and rel/acyclic[next, cell] and dom[next] = l.head and treeRootedAt[below, t.root]
pre one n: node | no n.parent
pre lone a, b: node | a.left = b
pre no disj a, b: node | a.key = b.key
pre #{ disj a, b: node } = 6 and { n: node | n.red = True }.key = 1 + none + 3
pre disj[t.root.left, t.root.right, t.root] and not disj[node, t.root]
pre #xs = 3 and xs.inds = 0 + none + 1 + 2 and xs.lastIdx = 2 and xs.last = 5 and xs.afterLastIdx = 3
pre xs.idxOf[5] = 0 and xs.lastIdxOf[5] = 2 and no xs.idxOf[4] and #xs.indsOf[5] = 2
pre xs.hasDups and not words.hasDups and empty.isEmpty and no empty.first and no empty.last
pre xs.rest = 0 -> 3 + 1 -> 5 and xs.butlast = 0 -> 5 + 1 -> 3 and seq/add[empty, 1] = 0 -> 1
pre xs.add[9] = xs + 3 -> 9 and xs.setAt[1, 9][1] = 9
pre xs.insert[1, 9] = 0 -> 5 + 1 -> 9 + 2 -> 3 + 3 -> 5 and xs.insert[3, 9] = xs.add[9] and empty.insert[0, 1] = 0 -> 1
pre xs.delete[0] = xs.rest and xs.delete[2] = xs.butlast and xs.delete[1] = 0 -> 5 + 1 -> 5
pre xs.append[xs.rest] = xs + 3 -> 3 + 4 -> 5 and empty.append[xs] = xs and xs.append[empty] = xs
pre xs.subseq[1, 2] = xs.rest and xs.subseq[0, 1] = xs.butlast and no xs.subseq[2, 1] and xs.rest.reverse = xs.butlast
pre isSeq[xs] and isSeq[empty] and not isSeq[1 -> 1] and not isSeq[0 -> 1 + 0 -> 2]
pre range[1, 3] = keys[t] and no range[1, 0] and key.next = 5 and keys[t].prev = xs.inds and no xs.idxOf[4].next
pre all i: Int | 0 <= i and i < #xs implies some xs[i]
pre not all i: Int | 0 <= i and i <= #xs implies some xs[i]
pre #{ i: Int | i > -2 and plus[i, 1] < 20 } = 20 and #{ i: Int | not (i <= 5 or minus[i, 2] >= 9) } = 5
pre #{ i, j: Int | 0 <= i and i < j and j < 30 } = 435 and #{ j, i: Int | i in xs.inds and i <= j and j < plus[i, 2] } = 6
pre some i: Int | xs[i] = 3 and i = 1
pre no i: Int | xs[i] = key
pre some i: Int | xs[i] = plus[key, 1] and some j: Int | j -> 3 in xs and j < i
pre all k: Int | k in keys[t] iff k > 0 and k < 4
pre one k: Int | k = 100 or k in keys[t] and k > 50
post all i: Int | i != 0 and i != 1 implies xs'[i] = xs[i]
post not all i: Int | i != 0 implies xs'[i] = xs[i]
pre { d: Int | some n: node | d = plus[n.depth, 40] } = 40 + none + 41
pre { d: Int | some n: node, m: n.^below | d = mul[m.key, 100] } = 100 + none + 300
pre { i: Int, n: node | i = mul[n.key, 50] }.node = 50 + none + 100 + 150
pre t.index in String -> lone node and t.index - "a" -> univ = (String - "a") <: t.index and words - 0 -> String = 1 -> "b"
pre all s: String | some t.index[s] implies s < "c"
post let r = t.root | (r.right.right)' = result and r.right.right' = result
Tree size = #root.*(left + right) and this.size = size and size = size[this]
Tree' size = 4
List size = #head.*next
cell some next implies next.prev = this
cell this !in this.^next and this !in ^next[this] and lone @next.this
node all c: left + right | c.parent = this and c.@parent = this
node #left.*(@left + @right) <= 1 and #left.*(left + right) <= 1
node all i: children.inds | children[i] = i.children and children[i].parent = this
node' red = True implies no left + right
node some left implies left.key < key
`

func TestContractsMeanWhatTheySay(t *testing.T) { newFixture(insertion).holds(t, treeFile, truths) }

func TestAnAnyIsOrderedByWhatItHolds(t *testing.T) {
	newFixture(`
		param s Any = "a"
		param i Any = 2
		param f Int|Float = 0.5
	`).holds(t, "", `
		pre s < "b" and s <= s and not s < s
		pre i < 3 and i >= i and not i > 2 and plus[i, 1] = 3
		pre f < 0.75 and not f < f
		pre not s < i and not i < s
	`)
}

// holds checks that each line is true, and that its negation is false.
func (f *fixture) holds(t *testing.T, file, lines string) {
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		verb, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		for directive, want := range map[string]reference.Truth{verb + " " + text: reference.True, verb + " not (" + text + ")": reference.False} {
			formula, err := f.lower(file, directive)
			if err != nil {
				t.Errorf("%s: %v", directive, err)
				break
			}
			if got := f.instance.Decide(formula); got != want {
				t.Errorf("%s is %v", directive, got)
			}
		}
	}
}

func TestNodesKeepTheirText(t *testing.T) {
	formula, err := newFixture(insertion).lower(treeFile, "pre even[key] and tree[t.root, left, right]")
	if err != nil {
		t.Fatal(err)
	}
	sources := map[string]bool{}
	core.Walk(formula, func(n *core.Node) {
		if n.Source != nil {
			sources[n.Source.Pos.String()+" "+n.Source.Text] = true
		}
	})
	for _, want := range []string{
		"code.go:1:5 even[key]",
		"spec.als:16:21 rem[i, 2] = 0",
		"spec.als:16:21 rem[i, 2]",
		"code.go:1:19 tree[t.root, left, right]: lone (left + right).node & t.root.*(left + right)",
		"code.go:1:19 node.(left + right) & t.root",
	} {
		if !sources[want] {
			t.Errorf("no node has the source %q, among %v", want, sources)
		}
	}
}
