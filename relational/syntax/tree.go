// Package syntax parses the text of Alloy 6 into trees with positions.
//
// It reads the whole grammar, and leaves it to the resolver to refuse what has
// no meaning in a given setting. Every error is a [*core.Error].
package syntax

import "github.com/testera-go/testera/relational/core"

// Op is the operator of an [Expr]. The comments name the operands in Args.
type Op uint8

// Leaves, whose content is [Expr.Value].
const (
	Name    Op = iota // possibly qualified: this/Node, fun/next
	Global            // @name
	Number            // in decimal, with its sign
	Decimal           // a number with a fraction
	String            // without quotes and escapes
)

// Operators on formulas.
const (
	Block   Op = iota + String + 1 // { any number of formulas, or one expression }
	And                            // two or more formulas
	Or                             // two or more formulas
	Not                            // f
	Implies                        // f, g
	Iff                            // f, g
	IfElse                         // f, then two formulas or two expressions
	After                          // f
	Prime                          // a
)

// Operators that make a formula of expressions. A negated one, such as !in, is under a Not.
const (
	In Op = iota + Prime + 1
	Equal
	Less
	LessEq
	Greater
	GreaterEq
	No
	Some
	Lone
	One
	Disjoint   // disj[any number of relations]
	TotalOrder // pred/totalOrder[set, first, next]
)

// Operators on relations.
const (
	Dot Op = iota + TotalOrder + 1 // a.b
	Box                            // a[any number of arguments]
	Union
	Difference
	Intersection
	Override
	Product // a m -> n b, with m and n in Mults
	DomainRestrict
	RangeRestrict
	Transpose
	Closure
	ReflexiveClosure
	Bound // n a, in a declaration or after in, with n in Mults[1]
)

// Operators that yield an integer.
const (
	Count Op = iota + Bound + 1
	Total    // sum a, int a
	Add
	Subtract
	Multiply
	Divide
	Remainder
	ShiftLeft
	ShiftRight
	ShiftRightUnsigned
)

// Operators that bind the variables of Decls in their one operand.
const (
	Let Op = iota + ShiftRightUnsigned + 1
	ForAll
	ForNo
	ForSome
	ForLone
	ForOne
	Sum
	Comprehension
)

// Mult is a multiplicity keyword.
type Mult uint8

// The multiplicities.
const (
	Unmarked Mult = iota
	SetOf
	LoneOf
	OneOf
	SomeOf
	SeqOf
	ExactlyOf // a field that is defined with =
)

// Expr is a formula or an expression.
type Expr struct {
	Op     Op
	Source core.Source
	Value  string
	Args   []*Expr
	Decls  []*Decl
	Mults  [2]Mult
	height int
}

// Ident is a name where it is declared or referred to outside an expression.
type Ident struct {
	Name string
	Pos  core.Pos
}

// Decl declares fields, parameters or variables.
type Decl struct {
	Source  core.Source
	Names   []Ident
	Bound   *Expr
	Private bool
	// Disjoint is disj before the names, and DisjointValues is disj after the colon.
	Disjoint, DisjointValues bool
}

// File is one module. An enum appears as the sigs and the open that it stands for.
type File struct {
	Path     string
	Module   string
	Params   []Param
	Opens    []*Open
	Sigs     []*Sig
	Funcs    []*Func
	Macros   []*Macro
	Facts    []*Claim
	Asserts  []*Claim
	Commands []*Command
	// UsesSeq says that the keyword seq occurs, which opens util/sequniv.
	UsesSeq bool
	// Size is the length of the text in bytes.
	Size int
}

// Param is a parameter of a module.
type Param struct {
	Ident
	Exactly bool
}

// Open imports a module.
type Open struct {
	Path    Ident
	Args    []Ident
	Alias   string
	Private bool
}

// Sig declares one sig.
type Sig struct {
	Ident
	Mult                    Mult
	Abstract, Private, Enum bool
	Extends                 *Ident
	// In lists the sigs whose union holds this one, or equals it if Equals is set.
	In     []Ident
	Equals bool
	Fields []*Decl
	Fact   *Expr
}

// Func is a fun, or a pred if Result is nil. A receiver is a first parameter named this.
type Func struct {
	Ident
	Params       []*Decl
	Result, Body *Expr
	Private      bool
}

// Arity returns the number of parameters.
func (f *Func) Arity() int {
	n := 0
	for _, d := range f.Params {
		n += len(d.Names)
	}
	return n
}

// Macro is a let at the top level.
type Macro struct {
	Ident
	Params  []Ident
	Body    *Expr
	Private bool
}

// Claim is a fact or an assertion. Its name may be empty.
type Claim struct {
	Ident
	Body *Expr
}

// Command is a run or a check, of Body or else of Target. A number that is not written is -1.
type Command struct {
	Source          core.Source
	Label           string
	Check           bool
	Target          Ident
	Body            *Expr
	Overall, Expect int
	Scopes          []Scope
}

// Scope bounds a sig, or one of Int, seq and String.
type Scope struct {
	Ident
	Count   int
	Exactly bool
}
