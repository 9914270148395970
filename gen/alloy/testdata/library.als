open util/ordering[Day] as days

enum Cover { Hard, Soft }
sig Day {}
abstract sig Item { title: String, copies: Int }
sig Book extends Item { cover: Cover, readers: seq Member }
sig Map extends Item {}
sig Rare in Item {}
one sig Member { loans: Item -> Day }

pred lend[b: Book] {
	b.title = "<Tom & \"Jerry\">" and b.copies = -2 and b.cover = Soft and b.readers = 0 -> Member
	Map.title = "Thüringen" and Map.copies = 3 and Rare = Map
	Member.loans = b -> Day
	some d: Day | no d.next
}

run lend for 2 but exactly 1 Book, exactly 1 Map
