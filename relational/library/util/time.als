// Macros for models that keep time in a last column. An action is a pred or
// a macro whose last two parameters are the times before and after it.
module util/time

open util/ordering[Time]

sig Time {}

let dynamic[value] = value one -> Time
let dynamicSet[values] = values -> Time

let then[action, sequel, start, end] { some between: Time | action[start, between] and sequel[between, end] }

// One turn of a loop, which changes nothing once the test fails.
private let turn[test, action, start, end] { test[start] implies action[start, end] else end = start }

// whileN runs a loop that ends within N turns.
let while0[test, action, start, end] { end = start and not test[start] }
let while1[test, action, start, end] { then[turn[test, action], while0[test, action], start, end] }
let while2[test, action, start, end] { then[turn[test, action], while1[test, action], start, end] }
let while3[test, action, start, end] { then[turn[test, action], while2[test, action], start, end] }
let while4[test, action, start, end] { then[turn[test, action], while3[test, action], start, end] }
let while5[test, action, start, end] { then[turn[test, action], while4[test, action], start, end] }
let while6[test, action, start, end] { then[turn[test, action], while5[test, action], start, end] }
let while7[test, action, start, end] { then[turn[test, action], while6[test, action], start, end] }
let while8[test, action, start, end] { then[turn[test, action], while7[test, action], start, end] }
let while9[test, action, start, end] { then[turn[test, action], while8[test, action], start, end] }
let while = while3
