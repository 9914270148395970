package relational

import (
	"maps"
	"slices"
	"strings"

	"github.com/testera-go/testera/relational/syntax"
)

// module is one instance of a file, or all the files of a Go package.
type module struct {
	// path is the chain of aliases that leads here, each with a slash after it.
	path    string
	library bool
	sigs    map[string][]*sig
	params  map[string]*sig
	fields  map[string][]*field
	callees map[string][]*callee
	asserts map[string]*syntax.Claim
	// constants are those of a Go package, or the relations of an ordering.
	constants map[string]*leaf
	opens     []opening
	// reach caches the modules whose names need no qualifier here.
	reach []*module
}

type opening struct {
	alias   string
	module  *module
	private bool
}

// sig is a sig of a model, or a Go type.
type sig struct {
	leaf
	name    string
	private bool
	// parents are the sigs that it extends or is in.
	parents []*sig
}

type field struct {
	leaf
	owner   *sig
	private bool
}

func newModule(path string, library bool) *module {
	return &module{
		path: path, library: library,
		sigs: map[string][]*sig{}, params: map[string]*sig{}, fields: map[string][]*field{},
		callees: map[string][]*callee{}, asserts: map[string]*syntax.Claim{}, constants: map[string]*leaf{},
	}
}

// inherits reports whether s has the fields of owner.
func (s *sig) inherits(owner *sig) bool {
	seen := map[*sig]bool{}
	var reaches func(*sig) bool
	reaches = func(at *sig) bool {
		if seen[at] {
			return false
		}
		seen[at] = true
		return at == owner || slices.ContainsFunc(at.parents, reaches)
	}
	return reaches(s)
}

// addCallees declares the functions and macros of a file, and returns the functions.
func (m *module) addCallees(file *syntax.File) []*callee {
	var functions []*callee
	for _, f := range file.Funcs {
		functions = append(functions, &callee{name: f.Name, home: m, private: f.Private, function: f})
		m.callees[f.Name] = append(m.callees[f.Name], functions[len(functions)-1])
	}
	for _, macro := range file.Macros {
		if slices.ContainsFunc(m.callees[macro.Name], func(f *callee) bool { return f.macro != nil }) {
			syntax.Fail(macro.Pos, "the macro %s is declared twice", macro.Name)
		}
		m.callees[macro.Name] = append(m.callees[macro.Name], &callee{name: macro.Name, home: m, private: macro.Private, macro: macro})
	}
	return functions
}

func (m *module) open(alias string, opened *module, private bool) {
	m.opens, m.reach = append(m.opens, opening{alias, opened, private}), nil
}

// reachable returns m, the modules that it opens, and those that they open in public.
func (m *module) reachable() []*module {
	if m.reach == nil {
		m.reach = []*module{m}
		for i := 0; i < len(m.reach); i++ {
			for _, o := range m.reach[i].opens {
				if (i == 0 || !o.private) && !slices.Contains(m.reach, o.module) {
					m.reach = append(m.reach, o.module)
				}
			}
		}
	}
	return m.reach
}

// qualifier follows the aliases before a name. It returns nil if they lead nowhere.
func (m *module) qualifier(name string) (home *module, base string) {
	home, base = m, strings.TrimPrefix(name, "this/")
	for {
		alias, rest, qualified := strings.Cut(base, "/")
		if !qualified {
			return home, base
		}
		i := slices.IndexFunc(home.opens, func(o opening) bool { return o.alias == alias && (home == m || !o.private) })
		if i < 0 {
			return nil, rest
		}
		home, base = home.opens[i].module, rest
	}
}

// lookup gathers what a name may refer to from m. find returns the
// declarations in one module, with the private ones if own is set.
func lookup[T any](m *module, name string, find func(home *module, base string, own bool) []T) []T {
	home, base := m.qualifier(name)
	if home == nil {
		return nil
	}
	if found := find(home, base, home == m); base != name && len(found) > 0 {
		return found
	}
	var found []T
	for _, other := range home.reachable() {
		found = append(found, find(other, base, other == m)...)
	}
	return found
}

func visible[T any](declared []T, own bool, private func(T) bool) []T {
	if own {
		return declared
	}
	return slices.DeleteFunc(slices.Clone(declared), private)
}

func (m *module) findSigs(name string) []*sig {
	// A Go type of another package is declared under its qualified name.
	if qualified := m.sigs[name]; len(qualified) > 0 && strings.Contains(name, "/") {
		return qualified
	}
	found := lookup(m, name, func(home *module, base string, own bool) []*sig {
		return visible(home.sigs[base], own, func(s *sig) bool { return s.private })
	})
	if param := m.params[strings.TrimPrefix(name, "this/")]; param != nil && !slices.Contains(found, param) {
		found = append(slices.Clip(found), param)
	}
	return found
}

func (m *module) findCallees(name string) []*callee {
	return lookup(m, name, func(home *module, base string, own bool) []*callee {
		return visible(home.callees[base], own, func(f *callee) bool { return f.private })
	})
}

func (m *module) findFields(name string) []*field {
	return lookup(m, name, func(home *module, base string, own bool) []*field {
		return visible(home.fields[base], own, func(f *field) bool { return f.private || f.owner.private })
	})
}

// names lists what can be named in m, for suggestions.
func (m *module) names() []string {
	names := slices.Sorted(maps.Keys(m.params))
	for _, home := range m.reachable() {
		names = slices.Concat(names, slices.Sorted(maps.Keys(home.fields)), slices.Sorted(maps.Keys(home.sigs)),
			slices.Sorted(maps.Keys(home.constants)), slices.Sorted(maps.Keys(home.callees)))
	}
	return names
}

// fieldsOf lists the fields that the atoms of a set have, for the end of a message.
func (m *module) fieldsOf(set bound) string {
	var names []string
	for name, fields := range m.fields {
		if slices.ContainsFunc(fields, func(f *field) bool { return f.owner.typ.overlaps(set) }) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	slices.Sort(names)
	return ", and " + set.String() + " has " + strings.Join(names, ", ")
}
