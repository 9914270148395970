pred isList[l: List] {
  all e: l.head.*next | e !in e.^next and one e.element
  l.size = #l.head.*next
}
