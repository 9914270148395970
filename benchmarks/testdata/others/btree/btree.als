fun below[n: set node]: set node { n.*(links[children]) }

pred isTwoThree[t: Tree] {
  tree[t.root, children]
  all n: below[t.root] {
    #n.keys = 1 or #n.keys = 2
    no n.children or #n.children = plus[#n.keys, 1]
    strictlySorted[n.keys]
    all i: n.keys.inds {
      all m: below[n.children[i]], k: m.keys.elems | k < n.keys[i]
      all m: below[n.children[plus[i, 1]]], k: m.keys.elems | k > n.keys[i]
    }
  }
  all a, b: below[t.root] | no a.children and no b.children implies #*(links[children]).a = #*(links[children]).b
}
