pred isTree[t: Tree] {
  let child = left + right {
    no iden & ^child
    child.~child in iden
    no left & right
  }
  #node = t.size
}
