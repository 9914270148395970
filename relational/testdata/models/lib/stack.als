module lib/stack[item]

sig Stack { private items: seq item }

fun top[s: Stack]: lone item { s.items.last }

fact { all s: Stack | not s.items.isEmpty }
