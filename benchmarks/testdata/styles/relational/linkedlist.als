pred isList[l: List] {
  no iden & ^next
  element.item = entry
  #entry = l.size
}
