// Properties of binary relations. Where there is a set, the property is asked of its atoms.
module util/relation

fun dom[r: univ -> univ]: set r.univ { r.univ }
fun ran[r: univ -> univ]: set univ.r { univ.r }

pred total[r: univ -> univ, from: set univ] { from in dom[r] }
pred functional[r: univ -> univ, from: set univ] { all a: from | lone r[a] }
pred function[r: univ -> univ, from: set univ] { all a: from | one r[a] }
pred surjective[r: univ -> univ, to: set univ] { to in ran[r] }
pred injective[r: univ -> univ, to: set univ] { functional[~r, to] }
pred bijective[r: univ -> univ, to: set univ] { function[~r, to] }
pred bijection[r: univ -> univ, from, to: set univ] { function[r, from] and function[~r, to] }

pred reflexive[r: univ -> univ, on: set univ] { all a: on | a in r[a] }
pred irreflexive[r: univ -> univ] { no r & iden }
pred symmetric[r: univ -> univ] { r = ~r }
pred antisymmetric[r: univ -> univ] { no (r & ~r) - iden }
pred transitive[r: univ -> univ] { no r.r - r }
pred acyclic[r: univ -> univ, on: set univ] { no a: on | a in a.^r }
pred complete[r: univ -> univ, on: set univ] { all a: on | on - a in a.r + r.a }

pred preorder[r: univ -> univ, on: set univ] { transitive[r] and reflexive[r, on] }
pred equivalence[r: univ -> univ, on: set univ] { symmetric[r] and preorder[r, on] }
pred partialOrder[r: univ -> univ, on: set univ] { antisymmetric[r] and preorder[r, on] }
pred totalOrder[r: univ -> univ, on: set univ] { complete[r, on] and partialOrder[r, on] }
