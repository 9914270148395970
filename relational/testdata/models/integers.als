open util/boolean
open util/natural as nat

sig Cell { value: Int }

arithmetic: check { plus[2, 3] = 5 and 2.minus[3] = -1 and mul[-2, 3] = -6 and div[-7, 2] = -3 and rem[7, -2] = 1 }
shifts: check { 1 << 2 = 4 and -8 >> 1 = -4 and -8 >>> 1 = 4 }
plusIsUnion: check { #(1 + 2) = 2 and 1 + 1 = 1 and no 1 - 1 }
orderSumsButEqualityDoesNot: check { 1 + 2 > 2 and 1 + 2 != 3 and eq[1 + 2, 3] }
extremes: check { integer/max = 7 and integer/min = -8 and max[1 + 5] = 5 and min[1 + 5] = 1 and no max[Int - Int] }
wider: check { integer/max = 31 } for 3 but 6 Int
neighbours: check { 1.next = 2 and 1.prev = 0 and no 7.next and nexts[5] = 6 + 7 and prevs[-7] = -8 }
signs: check { all i: Int | (pos[i] iff not nonpos[i]) and (neg[i] iff signum[i] = -1) and (zero[i] iff signum[i] = 0) }
pairs: check { all i, j: Int | larger[i, j] + smaller[i, j] = i + j and gte[larger[i, j], smaller[i, j]] }
sums: run { #Cell = 2 and one Cell.value and (sum c: Cell | c.value) = 6 and sum Cell.value = 3 }
casts: check { all c: Cell | Int[int[c.value]] = c.value }
distances: check { int2elem[2, integer/next, Int] = -6 and elem2int[-5, integer/next] = 3 }

gates: check {
  all a, b: Bool {
    isTrue[And[a, b]] iff a = True and b = True
    isTrue[Or[a, b]] iff a = True or b = True
    isTrue[Xor[a, b]] iff a != b
    Nand[a, b] = Not[And[a, b]] and Nor[a, b] = Not[Or[a, b]] and one Not[a] and Not[a] != a
  }
}

naturals: check {
  let two = inc[One], four = inc[inc[two]] {
    nat/add[two, two] = four and nat/mul[two, two] = four and nat/sub[four, two] = two and nat/div[four, two] = two
    no nat/sub[One, two] and no inc[four] and dec[One] = Zero
    nat/lt[One, two] and nat/max[One + two] = two
  }
} for 2 but 5 Natural, 6 Int
