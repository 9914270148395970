package syntax

import (
	"slices"
	"strconv"
)

func (p *parser) file(path string) *File {
	f := &File{Path: path, Size: len(p.text)}
	f.UsesSeq = slices.ContainsFunc(p.tokens, func(t token) bool { return t.kind == symbolToken && t.text == "seq" })
	if p.accept("module") {
		f.Module = p.qualified().Name
		f.Params = parameters(p, func() Param {
			exactly := p.accept("exactly")
			return Param{p.ident(), exactly}
		})
	}
	for p.peek(0).kind != endToken {
		p.paragraph(f)
	}
	return f
}

func (p *parser) paragraph(f *File) {
	if p.symbol(0) == "run" || p.symbol(0) == "check" || p.atLabel() {
		f.Commands = append(f.Commands, p.command())
		return
	}
	private := p.accept("private")
	switch symbol := p.symbol(0); symbol {
	case "open":
		f.Opens = append(f.Opens, p.open(private))
	case "enum":
		p.enum(f, private)
	case "pred", "fun":
		f.Funcs = append(f.Funcs, p.function(private))
	case "let":
		f.Macros = append(f.Macros, p.macro(private))
	case "fact":
		f.Facts = append(f.Facts, p.claim())
	case "assert":
		f.Asserts = append(f.Asserts, p.claim())
	case "sig", "abstract", "lone", "one", "some", "var":
		f.Sigs = append(f.Sigs, p.sigs(private)...)
	case "module":
		Fail(p.peek(0).pos, "the module line must come first, and only once")
	default:
		p.unexpected("sig, enum, pred, fun, let, fact, assert, run, check or open")
	}
}

func (p *parser) open(private bool) *Open {
	p.advance()
	o := &Open{Path: p.qualified(), Private: private}
	if p.accept("[") {
		o.Args = until(p, "]", p.sigName)
	}
	if p.accept("as") {
		o.Alias = p.ident().Name
	}
	return o
}

func (p *parser) enum(f *File, private bool) {
	p.advance()
	name := p.ident()
	p.expect("{")
	members := separated(p, ",", p.ident)
	p.expect("}")
	f.Sigs = append(f.Sigs, &Sig{Ident: name, Abstract: true, Enum: true, Private: private})
	parent := Ident{"this/" + name.Name, name.Pos}
	for _, member := range members {
		f.Sigs = append(f.Sigs, &Sig{Ident: member, Mult: OneOf, Extends: &parent, Private: private})
	}
	f.Opens = append(f.Opens, &Open{Path: Ident{"util/ordering", name.Pos}, Args: []Ident{parent}})
}

func (p *parser) sigs(private bool) []*Sig {
	common := Sig{Private: private}
	for !p.accept("sig") {
		switch symbol := p.symbol(0); {
		case symbol == "var":
			p.refuseTemporal()
		case symbol == "abstract" && !common.Abstract:
			common.Abstract = true
		case symbol == "private" && !common.Private:
			common.Private = true
		case mults[symbol] > SetOf && common.Mult == Unmarked:
			common.Mult = mults[symbol]
		default:
			p.unexpected(`"sig"`)
		}
		p.advance()
	}
	names := separated(p, ",", p.ident)
	if p.accept("extends") {
		parent := p.sigName()
		common.Extends = &parent
	} else if common.Equals = p.accept("="); common.Equals || p.accept("in") {
		common.In = separated(p, "+", p.sigName)
	}
	p.expect("{")
	common.Fields = until(p, "}", p.field)
	if p.symbol(0) == "{" {
		common.Fact = p.block()
	}
	sigs := make([]*Sig, len(names))
	for i, name := range names {
		sig := common
		sig.Ident = name
		sigs[i] = &sig
	}
	return sigs
}

func (p *parser) function(private bool) *Func {
	isFun := p.advance().text == "fun"
	f := &Func{Private: private}
	if first := p.peek(0); p.symbol(1) == "." || p.symbol(1) == "/" {
		receiver := p.finish(first, &Expr{Op: Name, Value: p.sigName().Name})
		f.Params = []*Decl{{Source: receiver.Source, Names: []Ident{{"this", first.pos}}, Bound: receiver}}
		p.expect(".")
	}
	f.Ident = p.ident()
	f.Params = append(f.Params, parameters(p, p.decl)...)
	checkParams(f.Ident, f.Arity())
	if isFun {
		p.expect(":")
		f.Result = asBound(p.expr())
	}
	f.Body = p.block()
	return f
}

func checkParams(of Ident, count int) {
	if count > maxParams {
		Fail(of.Pos, "%s has more parameters than the limit of %d", of.Name, maxParams)
	}
}

func (p *parser) macro(private bool) *Macro {
	p.advance()
	m := &Macro{Ident: p.ident(), Params: parameters(p, p.ident), Private: private}
	checkParams(m.Ident, len(m.Params))
	if p.accept("=") {
		m.Body = p.expr()
	} else {
		m.Body = p.block()
	}
	return m
}

func (p *parser) claim() *Claim {
	c := &Claim{Ident: Ident{Pos: p.advance().pos}}
	if p.peek(0).kind == stringToken {
		c.Name = p.advance().text
	} else if p.symbol(0) != "{" {
		c.Ident = p.ident()
	}
	c.Body = p.block()
	return c
}

// atLabel reports whether the label of a command lies ahead.
func (p *parser) atLabel() bool {
	return p.peek(0).kind == nameToken && p.symbol(1) == ":" && (p.symbol(2) == "run" || p.symbol(2) == "check")
}

func (p *parser) command() *Command {
	first := p.peek(0)
	c := &Command{Overall: -1, Expect: -1}
	label := func(name string) {
		if c.Label == "" {
			c.Label = name
		}
	}
	if p.atLabel() {
		label(p.ident().Name)
		p.advance()
	}
	c.Check = p.advance().text == "check"
	if p.symbol(0) != "{" {
		c.Target = p.qualified()
		label(c.Target.Name)
	}
	if p.symbol(0) == "{" {
		c.Body = p.block()
	} else if p.atName() && !p.atLabel() {
		c.Target = p.qualified()
	}
	if p.accept("for") {
		p.scopes(c)
	}
	if p.accept("expect") {
		c.Expect = min(p.count(), 1)
	}
	if p.symbol(0) == "implies" {
		Fail(p.peek(0).pos, "commands that are chained with => are not supported; write them apart")
	}
	c.Source = p.since(first)
	return c
}

func (p *parser) scopes(c *Command) {
	if p.peek(0).kind == numberToken {
		start := p.index
		overall := p.count()
		switch symbol := p.symbol(0); {
		case symbol == ".", symbol == ":", symbol == "Int", symbol == "int", symbol == "seq", symbol == "String",
			symbol == "steps", symbol == "univ", symbol == "none", p.atName() && !p.atLabel():
			p.index = start
		default:
			if c.Overall = overall; !p.accept("but") {
				return
			}
		}
	}
	c.Scopes = separated(p, ",", p.scope)
}

func (p *parser) scope() Scope {
	first := p.peek(0)
	s := Scope{Exactly: p.accept("exactly"), Count: p.count()}
	grows := false
	if p.accept(".") {
		p.expect(".")
		grows = p.peek(0).kind != numberToken || p.count() != s.Count
		s.Exactly = true
	} else {
		grows = p.symbol(0) == ":"
	}
	if p.accept(":") {
		p.count()
	}
	switch {
	case p.symbol(0) == "steps":
		p.refuseTemporal()
	case grows:
		Fail(first.pos, "a scope that grows is not supported; give one number")
	case p.accept("int"):
		s.Name = "Int"
	case !p.atName() && p.accept("seq"):
		s.Name = "seq"
	default:
		s.Name = p.sigName().Name
	}
	s.Pos = first.pos
	return s
}

func (p *parser) count() int {
	if p.peek(0).kind != numberToken {
		p.unexpected("a number")
	}
	t := p.advance()
	n, err := strconv.ParseInt(t.text, 10, 32)
	if err != nil {
		Fail(t.pos, "the number %s is too large", t.text)
	}
	return int(n)
}
