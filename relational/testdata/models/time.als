open util/time

one sig Counter { value: dynamic[Int] }

fact { Counter.value.Time in 0 + 1 + 2 + 3 }

pred small[t: Time] { Counter.value.t < 2 }
pred bump[t, u: Time] { u = t.next and Counter.value.u = plus[Counter.value.t, 1] }

twice: check { all t, u: Time | then[bump, bump, t, u] implies Counter.value.u > Counter.value.t }
loop: run { Counter.value.first = 0 and while[small, bump, first, last] } for 3
tooFewTurns: run { Counter.value.first = 0 and while1[small, bump, first, last] } for 3 expect 0
