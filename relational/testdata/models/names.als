open util/ordering[Hour] as hours
open util/ordering[Day]
open lib/stack[Day] as days
open lib/stack[Day] as same
open lib/stack[Hour] as times

sig Hour {}
sig Day { next: lone Hour, name": String }
sig Link { to: lone Link } { this !in this.^@to and isLink }

pred isLink[l: Link] { l.to != l }
pred Day.isFree { no this.next & Hour }
fun Hour.later[n: Int]: set Hour { n > 0 implies this.nexts else none }
fun size[d: Day]: Int { 1 }
fun size[h: Hour]: Int { 2 }

let both[p, x, y] { p[x] and p[y] }
let free = isFree
let either[a, b] = a + b

fact { Day.name" in "work" + "rest" }

overloadedByType: check { all d: Day, h: Hour | d.size = 1 and size[h] = 2 and h.next = h.(hours/next) }
overloadedByContext: check { all d: Day | d.next & Day = d.(ordering/next) and Hour in hours/first.*next }
receiver: check { all h: Hour | h.later[1] = later[h, 1] and no h.later[0] }
sigFact: check { no iden & ^to }
macros: check { all a, b: Day | both[free, a, b] iff no either[a, b].next & Hour }
strings: run { #Day.name" = 2 }
noOtherStrings: check { String = "work" + "rest" }
oneInstance: check { days/Stack = same/Stack and no days/Stack & times/Stack }
parameters: check { all s: days/Stack | s.top in Day }
moduleFacts: check { all s: times/Stack | some s.top }
exactScope: run { #Hour < 3 } expect 0
