fun roots[f: Forest]: set Int { { i: f.parent.inds | f.parent[i] = i } }
fun root[f: Forest, i: Int]: set Int { i.*(f.parent) & roots[f] }
fun members[f: Forest, i: Int]: set Int { *(f.parent).(root[f, i]) }

pred isForest[f: Forest] {
  f.size.inds = f.parent.inds
  all i: f.parent.inds {
    some root[f, i]
    f.size[i] = (i in roots[f] implies #members[f, i] else 0)
  }
}
