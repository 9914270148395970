pred isList[l: List] {
  list[l.head, next]
  all e: l.head.*next | some e.element
  l.size = #l.head.*next
}
