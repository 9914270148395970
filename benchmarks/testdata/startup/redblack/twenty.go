package redblack

//testera:pre t.size = 20
func twenty(t *Tree) {}
