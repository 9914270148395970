// next, as it is once the library has closed each lone element on itself.
fun successor: Ring -> Ring { (Ring <: iden) ++ next }

// How many steps lead from one element of a ring to another.
fun distance[from, to: Ring]: Int { #(from.*(next :> (Ring - from)) - to.*(next :> (Ring - from))) }
