abstract sig Animal { friend: lone Animal }
sig Cat, Dog extends Animal { toy: set Toy }
one sig Rex extends Dog {}
lone sig Stray extends Cat {}
some sig Toy {}
sig Loved in Cat + Toy {}
sig Pet = Cat + Dog {}
sig Small in Int {}
enum Size { S, M, L }

sig Shelf {
  held: set Toy,
  best: lone held,
  disj left, right: set Toy,
  own: disj set Toy,
  spare = held - best
} { left in held }

consistent: run { some Cat and some Dog - Rex and some Shelf.best and some Loved & Toy and some Small }
hierarchy: check { Animal = Cat + Dog and no Cat & Dog and Rex in Dog and no Animal & Toy and Pet = Animal }
multiplicities: check { one Rex and lone Stray and some Toy and all a: Animal | lone a.friend }
subsets: check { Loved in Cat + Toy and Small in Int }
dependentField: check { best in held and left in held and spare = held - best }
disjointFields: check { no left & right and all t: Toy | lone own.t }
sharedValues: run { some t: Toy | #held.t = 2 }
fieldOfEachSig: check { all c: Cat, d: Dog | c.toy = c.(Cat <: toy) and d.toy = d.(Dog <: toy) }
enumOrder: check { first = S and S.next = M and last = L and lt[S, L] and Size = S + M + L }
universe: check { one univ - (Animal + Toy + Size + Shelf + Int + String) } // the atom of the ordering of Size
identity: check { iden.univ = univ and *friend.univ = univ and (univ - Int).*friend = univ - Int }
absentAtoms: run { no Shelf and one univ - Animal - Toy - Size - Int }
