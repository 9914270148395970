package syntax

import "slices"

// level is how tightly an operator binds.
type level uint8

const (
	orLevel level = iota
	iffLevel
	impliesLevel
	andLevel
	notLevel
	compareLevel
	shiftLevel
	unionLevel
	multiplyLevel
	countLevel
	overrideLevel
	intersectionLevel
	productLevel
	domainLevel
	rangeLevel
	joinLevel
	closureLevel
)

type operator struct {
	op    Op
	level level
}

var infixes = map[string]operator{
	"or": {Or, orLevel}, "iff": {Iff, iffLevel}, "implies": {Implies, impliesLevel}, "and": {And, andLevel},
	"in": {In, compareLevel}, "=": {Equal, compareLevel},
	"<": {Less, compareLevel}, "<=": {LessEq, compareLevel}, ">": {Greater, compareLevel}, ">=": {GreaterEq, compareLevel},
	"<<": {ShiftLeft, shiftLevel}, ">>": {ShiftRight, shiftLevel}, ">>>": {ShiftRightUnsigned, shiftLevel},
	"+": {Union, unionLevel}, "-": {Difference, unionLevel},
	"fun/add": {Add, unionLevel}, "fun/sub": {Subtract, unionLevel},
	"fun/mul": {Multiply, multiplyLevel}, "fun/div": {Divide, multiplyLevel}, "fun/rem": {Remainder, multiplyLevel},
	"++": {Override, overrideLevel}, "&": {Intersection, intersectionLevel}, "->": {Product, productLevel},
	"<:": {DomainRestrict, domainLevel}, ":>": {RangeRestrict, rangeLevel},
	".": {Dot, joinLevel}, "[": {Box, joinLevel}, "'": {Prime, closureLevel},
}

// prefixes give the level of the operand.
var prefixes = map[string]operator{
	"not": {Not, notLevel}, "after": {After, notLevel},
	"no": {No, shiftLevel}, "some": {Some, shiftLevel}, "lone": {Lone, shiftLevel}, "one": {One, shiftLevel},
	"set": {Bound, shiftLevel}, "seq": {Bound, shiftLevel},
	"#": {Count, countLevel}, "sum": {Total, countLevel}, "int": {Total, countLevel},
	"~": {Transpose, closureLevel}, "^": {Closure, closureLevel}, "*": {ReflexiveClosure, closureLevel},
}

var quantifiers = map[string]Op{"all": ForAll, "no": ForNo, "some": ForSome, "lone": ForLone, "one": ForOne, "sum": Sum}

var mults = map[string]Mult{"set": SetOf, "lone": LoneOf, "one": OneOf, "some": SomeOf}

var temporal = map[string]bool{
	"always": true, "eventually": true, "historically": true, "once": true, "before": true,
	"until": true, "releases": true, "since": true, "triggered": true, ";": true,
}

// finish gives e the source from first to the last token read.
func (p *parser) finish(first *token, e *Expr) *Expr {
	e.Source = p.since(first)
	for _, arg := range e.Args {
		e.height = max(e.height, arg.height+1)
	}
	for _, decl := range e.Decls {
		e.height = max(e.height, decl.Bound.height) + len(decl.Names)
	}
	p.checkNesting(e.height)
	return e
}

func (p *parser) node(first *token, op Op, args ...*Expr) *Expr {
	return p.finish(first, &Expr{Op: op, Args: args})
}

func (p *parser) checkNesting(depth int) {
	if depth > MaxNesting {
		Fail(p.peek(0).pos, "this expression is nested more deeply than the limit of %d", MaxNesting)
	}
}

func (p *parser) expr() *Expr { return p.binary(orLevel) }

// binary reads an expression whose operators bind at least as tightly as least.
func (p *parser) binary(least level) *Expr {
	p.nesting++
	p.checkNesting(p.nesting)
	first := p.peek(0)
	left := p.unary()
	for {
		next, length := p.infix()
		if length == 0 || next.level < least {
			p.nesting--
			return left
		}
		left = p.complete(first, left, next, length)
	}
}

// infix returns the operator that lies ahead and its number of tokens, or 0.
func (p *parser) infix() (operator, int) {
	symbol, length := p.symbol(0), 1
	switch {
	case symbol == "not" && infixes[p.symbol(1)].level == compareLevel,
		mults[symbol] != Unmarked && p.symbol(1) == "->":
		symbol, length = p.symbol(1), 2
	case symbol == "fun" && p.symbol(1) == "/":
		symbol, length = "fun/"+p.peek(2).text, 3
	case temporal[symbol]:
		p.refuseTemporal()
	}
	if found, ok := infixes[symbol]; ok {
		return found, length
	}
	return operator{}, 0
}

// complete reads an infix or postfix operator of so many tokens, and what it takes on its right.
func (p *parser) complete(first *token, left *Expr, o operator, length int) *Expr {
	lead := p.symbol(0)
	p.index += length
	switch o.op {
	case Prime: // after a box, as in keys[t]', it applies to all that precedes it
		return p.node(first, Prime, left)
	case Dot, Box:
		return p.join(first, left, o.op)
	case And, Or:
		args := append([]*Expr{left}, separated(p, lead, func() *Expr { return p.binary(o.level + 1) })...)
		return p.node(first, o.op, args...)
	case Implies:
		then := p.binary(impliesLevel)
		if p.accept("else") {
			return p.node(first, IfElse, left, then, p.binary(impliesLevel))
		}
		return p.node(first, Implies, left, then)
	case Product:
		marks := [2]Mult{mults[lead], mults[p.symbol(0)]}
		if marks[1] != Unmarked {
			p.advance()
		}
		return p.finish(first, &Expr{Op: Product, Mults: marks, Args: []*Expr{left, p.binary(productLevel)}})
	}
	right := p.binary(o.level + 1)
	if o.op == In {
		right = asBound(right)
	}
	if next, length := p.infix(); o.level == compareLevel && length > 0 && next.level == compareLevel {
		Fail(first.pos, "comparisons do not chain; join them with and, as in a < b and b < c")
	}
	e := p.node(first, o.op, left, right)
	if lead == "not" {
		return p.node(first, Not, e)
	}
	return e
}

// join reads what follows a dot or an opening bracket.
func (p *parser) join(first *token, left *Expr, op Op) *Expr {
	if op == Box {
		return p.node(first, Box, append([]*Expr{left}, until(p, "]", p.expr)...)...)
	}
	if p.accept("sum") || p.accept("int") {
		return p.node(first, Total, left)
	}
	if builtin, ok := p.builtinPred(); ok {
		return p.builtinCall(first, builtin, left)
	}
	return p.node(first, Dot, left, p.binary(closureLevel))
}

func (p *parser) builtinPred() (Op, bool) {
	if p.symbol(0) == "pred" && p.symbol(1) == "/" && p.peek(2).text == "totalOrder" {
		p.index += 3
		return TotalOrder, true
	}
	return Disjoint, p.accept("disj")
}

func (p *parser) builtinCall(first *token, op Op, args ...*Expr) *Expr {
	for p.accept("[") {
		args = append(args, until(p, "]", p.expr)...)
	}
	return p.node(first, op, args...)
}

// asBound rereads the formula "lone a", where only a multiplicity makes sense.
func asBound(e *Expr) *Expr {
	if mult, ok := map[Op]Mult{Lone: LoneOf, One: OneOf, Some: SomeOf}[e.Op]; ok {
		e.Op, e.Mults[1] = Bound, mult
	}
	return e
}

func (p *parser) unary() *Expr {
	first, symbol := p.peek(0), p.symbol(0)
	if op, ok := quantifiers[symbol]; ok && p.atQuantifier() {
		p.advance()
		return p.binder(first, op, separated(p, ",", p.decl))
	}
	prefix, ok := prefixes[symbol]
	if !ok || p.atName() {
		return p.primary()
	}
	if keywords[symbol] {
		p.refuseAsName()
	}
	p.advance()
	if prefix.op == Total && p.accept("[") {
		operand := p.expr()
		p.expect("]")
		return p.node(first, Total, operand)
	}
	e := p.node(first, prefix.op, p.binary(prefix.level))
	switch symbol {
	case "set":
		e.Mults[1] = SetOf
	case "seq":
		e.Mults[1] = SeqOf
	}
	return e
}

// refuseAsName refuses a prefix keyword that has no operand, and so was meant as a name.
func (p *parser) refuseAsName() {
	keyword, next := p.symbol(0), p.symbol(1)
	_, infix := infixes[next]
	switch {
	case keyword == "int" && next == "{":
	case next == "-", next == "[" && prefixes[keyword].op == Total:
		return
	case !infix && p.peek(1).kind != endToken && !slices.Contains([]string{"]", ")", "}", ",", "|", "else"}, next):
		return
	}
	if keyword == "int" {
		Fail(p.peek(0).pos, "the set of integers is written Int")
	}
	p.unexpected("an expression")
}

// atQuantifier tells "some x, y: A | f" from "some x", and from the
// multiplicity in "f: some x, y: A".
func (p *parser) atQuantifier() bool {
	if p.symbol(0) == "all" && p.peek(1).kind == nameToken {
		return true
	}
	if p.symbol(-1) == ":" || p.symbol(-1) == "disj" {
		return false
	}
	return p.atDecl(1)
}

// atDecl reports whether names and a colon lie so many tokens ahead.
func (p *parser) atDecl(ahead int) bool {
	if p.symbol(ahead) == "disj" {
		ahead++
	}
	for p.peek(ahead).kind == nameToken && p.symbol(ahead+1) == "," {
		ahead += 2
	}
	return p.peek(ahead).kind == nameToken && p.symbol(ahead+1) == ":"
}

// binder reads the body of a quantifier or a let.
func (p *parser) binder(first *token, op Op, decls []*Decl) *Expr {
	var body *Expr
	switch {
	case p.accept("|"):
		body = p.expr()
	case p.symbol(0) == "{":
		body = p.block()
	case op == Comprehension:
		body = p.node(first, Block)
	default:
		p.unexpected(`"|" or "{"`)
	}
	if op == Comprehension {
		p.expect("}")
	}
	return p.finish(first, &Expr{Op: op, Decls: decls, Args: []*Expr{body}})
}

func (p *parser) primary() *Expr {
	first := p.peek(0)
	leaf := func(op Op, value string) *Expr { return p.finish(first, &Expr{Op: op, Value: value}) }
	if op, ok := p.builtinPred(); ok {
		return p.builtinCall(first, op)
	}
	switch symbol := p.symbol(0); {
	case p.atName():
		return leaf(Name, p.qualified().Name)
	case first.kind == numberToken:
		return leaf(Number, p.advance().text)
	case first.kind == decimalToken:
		return leaf(Decimal, p.advance().text)
	case symbol == "-" && p.peek(1).kind == decimalToken:
		p.advance()
		return leaf(Decimal, "-"+p.advance().text)
	case first.kind == stringToken:
		return leaf(String, p.advance().text)
	case symbol == "-" && p.peek(1).kind == numberToken:
		p.advance()
		return leaf(Number, "-"+p.advance().text)
	case symbol == "univ", symbol == "iden", symbol == "none", symbol == "Int", symbol == "String", symbol == "this":
		return leaf(Name, p.advance().text)
	case symbol == "fun" && p.symbol(1) == "/":
		p.index += 2
		return leaf(Name, "fun/"+p.ident().Name)
	case p.accept("@"):
		return leaf(Global, p.qualified().Name)
	case p.accept("("):
		e := p.expr()
		p.expect(")")
		return e
	case symbol == "{" && p.atDecl(1):
		p.advance()
		return p.binder(first, Comprehension, separated(p, ",", p.decl))
	case symbol == "{":
		return p.block()
	case p.accept("let"):
		return p.binder(first, Let, separated(p, ",", p.definition))
	case temporal[symbol]:
		p.refuseTemporal()
	}
	p.unexpected("an expression")
	return nil
}

func (p *parser) block() *Expr {
	first := p.peek(0)
	p.expect("{")
	var args []*Expr
	for !p.accept("}") {
		if p.peek(0).kind == endToken {
			Fail(first.pos, "this { has no closing }")
		}
		args = append(args, p.expr())
	}
	return p.node(first, Block, args...)
}

// definition reads "name = value".
func (p *parser) definition() *Decl {
	first := p.peek(0)
	d := &Decl{Names: []Ident{p.ident()}}
	p.expect("=")
	d.Bound = p.expr()
	d.Source = p.since(first)
	return d
}

// decl reads a declaration of variables or parameters.
func (p *parser) decl() *Decl {
	d := p.field()
	if d.Private || d.DisjointValues || d.Bound.Mults[1] == ExactlyOf {
		Fail(d.Source.Pos, "only a field can be private, have disj after its colon, or be defined with =")
	}
	return d
}

func (p *parser) field() *Decl {
	first := p.peek(0)
	if p.symbol(0) == "var" {
		p.refuseTemporal()
	}
	d := &Decl{Private: p.accept("private"), Disjoint: p.accept("disj"), Names: separated(p, ",", p.ident)}
	if equals := p.peek(0); !d.Disjoint && p.accept("=") {
		d.Bound = p.node(equals, Bound, p.expr())
		d.Bound.Mults[1] = ExactlyOf
	} else {
		p.expect(":")
		d.DisjointValues = p.accept("disj")
		d.Bound = asBound(p.expr())
	}
	d.Source = p.since(first)
	return d
}
