sig A {}
sig B {}
one sig H {
  total: A -> one B,
  onto: A some -> B,
  matching: A lone -> lone B,
  table: A -> B -> lone A,
  pairs: (A -> A) -> one B,
  nested: A -> (A one -> B)
}

consistent: run { #A = 2 and #B = 2 and some matching and some table }
total: check { all a: A | one H.total[a] }
onto: check { H.onto[A] = B }
matching: check { H.matching.~(H.matching) in iden and ~(H.matching).(H.matching) in iden }
table: check { all a: A, b: B | lone H.table[a][b] }
tableIsNoMore: run { some a: A | #H.table[a] = 2 }
pairs: check { all a, b: A | one H.pairs[a][b] }
nested: check { all a: A, b: B | one H.nested[a].b }
afterIn: check { all s: set A | (H.onto in A -> lone B iff all a: A | lone H.onto[a]) }

pred pair[disj a, b: A] { a = b }
pred two[a: A] { #a = 2 }
pred bijection[r: A one -> one B] { #A != #B }
fun wrong[a: A]: one A { A - a }

run pair expect 0
run two expect 0
callsIgnoreMultiplicities: run { two[A] } expect 1
run bijection expect 0
run wrong for exactly 3 A, 1 B expect 0
run wrong for exactly 2 A, 1 B expect 1

someSubset: run { some s: some A, r: s -> one B | #s = 2 and #r = 2 }
disjointSubsets: check { all disj s, t: set A | no s & t }
counting: check { (one a, b: A | a != b) implies no A }
disjointVariables: check { #{ disj a, b: A } = minus[mul[#A, #A], #A] } for 2
