// Only the order of keys matters. So n keys are 1, 3, ..., 2n-1, in any order,
// and the key to look for is one of them or lies in a gap.
pred oddKeys[keys: seq Int, key: Int] {
  #keys.elems = #keys
  all k: keys.elems | rem[k, 2] = 1 and k < mul[2, #keys]
  key <= mul[2, #keys]
}
