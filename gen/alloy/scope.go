package alloy

import (
	"slices"
	"strings"

	"github.com/testera-go/testera/relational"
	"github.com/testera-go/testera/relational/core"
)

// Alloy's defaults.
const (
	defaultScope    = 3
	defaultBitWidth = 4
	defaultMaxSeq   = 4
)

// Limits on a command. They are checked before anything is allocated for it.
const (
	// maxScope and maxBitWidth keep an atom within 16 bits, and so four in a word.
	maxScope    = 10_000
	maxBitWidth = 14
	// maxTuples bounds the variables of all relations together, and so the memory that they need.
	maxTuples = 1_000_000
)

// scopes says how many atoms of each kind a command allows.
type scopes struct {
	// most has an entry for each sig that extends another or stands at the top.
	most     map[*relational.ModelSig]int
	exact    map[*relational.ModelSig]bool
	bitWidth int
	maxSeq   int
	strings  int // at least so many, beside those that literals name
}

// newScopes applies Alloy's rules to what the command says.
func newScopes(m *relational.Model, c *relational.Command) (*scopes, error) {
	s := &scopes{most: map[*relational.ModelSig]int{}, exact: map[*relational.ModelSig]bool{}}
	for _, written := range c.Scopes {
		if err := s.accept(m, written); err != nil {
			return nil, err
		}
	}
	sigs := slices.DeleteFunc(slices.Clone(m.Sigs), isSubset)
	for _, sig := range sigs {
		s.exact[sig] = s.exact[sig] || sig.Exact || sig.Multiplicity == relational.OneOf
		if !s.has(sig) && (sig.Multiplicity == relational.OneOf || sig.Multiplicity == relational.LoneOf) {
			s.most[sig] = 1
		}
	}
	if c.Overall > maxScope {
		return nil, core.Errorf(c.Pos, "a scope of %d is over the limit of %d", c.Overall, maxScope)
	}
	s.balance(sigs)
	for _, sig := range sigs {
		switch {
		case s.has(sig) || sig.Parent != m.Univ:
		case sig.Enum:
			s.most[sig] = 0
		case c.Overall >= 0:
			s.most[sig] = c.Overall
		case len(c.Scopes) == 0:
			s.most[sig] = defaultScope
		default:
			return nil, core.Errorf(c.Pos, "sig %s needs a scope; give it one, or give a default as in \"for 3 but ...\"", shortName(sig))
		}
	}
	// Parents come first, so this hands scopes all the way down. As in Alloy, a
	// sig inherits only once the abstract sigs have nothing more to share out.
	s.balance(sigs)
	for _, sig := range sigs {
		if !s.has(sig) {
			s.most[sig] = s.most[sig.Parent]
		}
	}
	return s, s.setIntegers(c)
}

func (s *scopes) has(sig *relational.ModelSig) bool {
	_, ok := s.most[sig]
	return ok
}

// accept records a scope that the command gives.
func (s *scopes) accept(m *relational.Model, written relational.Scope) error {
	sig, n := written.Sig, written.Count
	refuse := func(why string) error {
		return core.Errorf(written.Pos, "cannot give %s a scope of %d: %s", shortName(sig), n, why)
	}
	switch {
	case n > maxScope:
		return core.Errorf(written.Pos, "a scope of %d is over the limit of %d", n, maxScope)
	case sig == m.String && !written.Exactly:
		return refuse("the scope of String must be exact")
	case sig == m.String:
		s.strings = n
		return nil
	case sig.Builtin:
		return refuse("it is built in")
	case isSubset(sig):
		return refuse("it is a subset sig, which takes its atoms from its parents")
	case sig.Enum:
		return refuse("it is an enum")
	case sig.Multiplicity == relational.OneOf && n != 1:
		return refuse(`it is declared "one"`)
	case sig.Multiplicity == relational.LoneOf && n > 1:
		return refuse(`it is declared "lone"`)
	case sig.Multiplicity == relational.SomeOf && n < 1:
		return refuse(`it is declared "some"`)
	case s.has(sig) && s.most[sig] != n:
		return refuse("it already has another")
	}
	s.most[sig], s.exact[sig] = n, s.exact[sig] || written.Exactly
	return nil
}

// balance solves "an abstract sig is the sum of its children" wherever just one scope is unknown.
func (s *scopes) balance(sigs []*relational.ModelSig) {
	for known := -1; known < len(s.most); {
		known = len(s.most)
		for _, sig := range sigs {
			if !sig.Abstract || len(sig.Children) == 0 {
				continue
			}
			var unknown []*relational.ModelSig
			sum := 0
			for _, child := range sig.Children {
				if sum += s.most[child]; !s.has(child) {
					unknown = append(unknown, child)
				}
			}
			if !s.has(sig) && len(unknown) == 0 {
				s.most[sig] = sum
			} else if s.has(sig) && len(unknown) == 1 {
				s.most[unknown[0]] = max(s.most[sig]-sum, 0)
			}
		}
	}
}

func (s *scopes) setIntegers(c *relational.Command) error {
	s.bitWidth = firstWritten(c.BitWidth, defaultBitWidth)
	if s.bitWidth > maxBitWidth {
		return core.Errorf(c.Pos, "%d Int asks for integers of %d bits, and the limit is %d", s.bitWidth, s.bitWidth, maxBitWidth)
	}
	greatest := max(1<<s.bitWidth/2-1, 0)
	if c.MaxSeq > greatest {
		return core.Errorf(c.Pos, "a sequence of %d elements needs wider integers: the greatest of %d bits is %d", c.MaxSeq, s.bitWidth, greatest)
	}
	s.maxSeq = min(firstWritten(c.MaxSeq, firstWritten(c.Overall, defaultMaxSeq)), greatest)
	return nil
}

func firstWritten(n, otherwise int) int {
	if n < 0 {
		return otherwise
	}
	return n
}

func isSubset(sig *relational.ModelSig) bool { return sig.Parent == nil && !sig.Builtin }

// shortName is a sig's name as the root file spells it.
func shortName(sig *relational.ModelSig) string {
	return strings.TrimPrefix(sig.Name, "this/")
}
