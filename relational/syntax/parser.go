package syntax

import (
	"path/filepath"
	"strconv"
	"strings"

	"github.com/testera-go/testera/relational/core"
)

// Limits on what is parsed.
const (
	// MaxSize bounds a file or a formula, in bytes.
	MaxSize = 2 << 20
	// MaxNesting bounds the height of an expression, which later passes
	// recurse over. A chain such as a + b + c is as high as it is long.
	MaxNesting = 10_000
	// maxParams bounds the parameters of a function or a macro, as a call takes them one at a time.
	maxParams = 256
)

// ParseFile parses a module. Of a file named *.md, or one that starts with
// front matter, it reads the code blocks marked alloy.
func ParseFile(path string, content []byte) (*File, error) {
	start := core.Pos{File: path, Line: 1, Column: 1}
	if len(content) > MaxSize {
		return nil, tooLarge(start)
	}
	text := lineEnds.Replace(strings.TrimPrefix(string(content), "\ufeff"))
	if markdown := strings.EqualFold(filepath.Ext(path), ".md"); markdown || strings.HasPrefix(text, "---\n") {
		if code, found := codeBlocks(text); found {
			text = code
		} else if markdown {
			return nil, core.Errorf(start, "this Markdown file has no code block that starts with ```alloy")
		}
	}
	return parse(text, start, func(p *parser) *File { return p.file(path) })
}

// ParseExpr parses one formula or expression.
func ParseExpr(source core.Source) (*Expr, error) {
	if len(source.Text) > MaxSize {
		return nil, tooLarge(source.Pos)
	}
	return parse(source.Text, source.Pos, func(p *parser) *Expr {
		e := p.expr()
		if p.peek(0).kind != endToken {
			p.unexpected("an operator or the end of the formula")
		}
		return e
	})
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func tooLarge(pos core.Pos) error {
	return core.Errorf(pos, "the text is larger than the limit of %d MiB", MaxSize>>20)
}

// codeBlocks blanks every line outside the Alloy blocks of Markdown, so that positions hold.
func codeBlocks(markdown string) (code string, found bool) {
	lines := strings.Split(markdown, "\n")
	inside := false
	for i, line := range lines {
		language, isFence := strings.CutPrefix(strings.TrimRight(line, " \t"), "```")
		if isFence {
			inside = !inside && language == "alloy"
			found = found || inside
		}
		if isFence || !inside {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n"), found
}

// parser stops at its first error, by a panic that parse recovers.
type parser struct {
	text    string
	tokens  []token
	index   int
	nesting int
}

func parse[T any](text string, pos core.Pos, production func(*parser) T) (result T, err error) {
	tokens, err := scan(text, pos)
	if err != nil {
		return result, err
	}
	defer Recover(&err)
	return production(&parser{text: text, tokens: tokens}), nil
}

// Fail abandons a recursive pass over the user's text. A deferred [Recover] yields the error.
func Fail(pos core.Pos, format string, args ...any) { panic(core.Errorf(pos, format, args...)) }

// Recover stores the error of a [Fail] in err. Any other panic goes on.
func Recover(err *error) {
	switch r := recover().(type) {
	case nil:
	case *core.Error:
		*err = r
	default:
		panic(r)
	}
}

func (p *parser) peek(ahead int) *token {
	return &p.tokens[max(0, min(p.index+ahead, len(p.tokens)-1))]
}

func (p *parser) advance() *token {
	t := p.peek(0)
	p.index = min(p.index+1, len(p.tokens)-1)
	return t
}

// symbol returns the punctuation or keyword that lies ahead, or nothing for another token.
func (p *parser) symbol(ahead int) string {
	if t := p.peek(ahead); t.kind == symbolToken {
		return t.text
	}
	return ""
}

func (p *parser) accept(symbol string) bool {
	if p.symbol(0) != symbol {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.unexpected(strconv.Quote(symbol))
	}
}

// since returns the source from the start of first to the end of the last token read.
func (p *parser) since(first *token) core.Source {
	return core.Source{Pos: first.pos, Text: p.text[first.start:p.tokens[p.index-1].end]}
}

// habits explain the tokens that people bring from other languages.
var habits = map[string]string{
	":": "a part of a sequence is xs.subseq[from, to], with both ends included",
	"[": "the type of a slice is written seq T",
	"(": "arguments go in square brackets, and the length of xs is #xs",
	"*": "to multiply, write mul[a, b]",
	"/": "to divide, write div[a, b]",
	"-": "to negate an integer, write negate[a]",
	"'": `a prime cannot be part of a name; write " instead`,
}

func (p *parser) unexpected(wanted string) {
	t := p.peek(0)
	if t.kind == endToken {
		Fail(t.pos, "expected %s, but the text ends", wanted)
	}
	found := strconv.Quote(p.text[t.start:t.end])
	if hint, ok := habits[p.symbol(0)]; ok {
		found += "; " + hint
	} else if word := p.text[t.start:t.end]; keywords[word] {
		found = "the keyword " + found + escapeHint(word)
	}
	Fail(t.pos, "expected %s, found %s", wanted, found)
}

func (p *parser) refuseTemporal() {
	t := p.peek(0)
	Fail(t.pos, "%q belongs to temporal models, which are not supported%s", t.text, escapeHint(t.text))
}

func escapeHint(word string) string {
	if !keywords[word] {
		return ""
	}
	return "; a Go name of that spelling is written " + Escape(word)
}

// ident reads a name with no qualifier.
func (p *parser) ident() Ident {
	if p.peek(0).kind != nameToken {
		p.unexpected("a name")
	}
	t := p.advance()
	if strings.Contains(t.text, "$") {
		Fail(t.pos, "a name that is declared cannot contain $")
	}
	return Ident{t.text, t.pos}
}

// atName reports whether a name that may be qualified lies ahead.
func (p *parser) atName() bool {
	return p.peek(0).kind == nameToken || (p.symbol(0) == "this" || p.symbol(0) == "seq") && p.symbol(1) == "/"
}

func (p *parser) qualified() Ident {
	if !p.atName() {
		p.unexpected("a name")
	}
	first := p.advance()
	parts := []string{first.text}
	for p.symbol(0) == "/" && (p.peek(1).kind == nameToken || first.text == "seq" && p.symbol(1) == "Int") {
		p.advance()
		parts = append(parts, p.advance().text)
	}
	if first.kind != nameToken && len(parts) == 1 {
		p.advance()
		p.unexpected("a name")
	}
	return Ident{strings.Join(parts, "/"), first.pos}
}

// sigName reads the name of a sig, which may be built in.
func (p *parser) sigName() Ident {
	switch p.symbol(0) {
	case "univ", "none", "Int", "String":
		t := p.advance()
		return Ident{t.text, t.pos}
	}
	return p.qualified()
}

// separated reads one or more items with a separator between them.
func separated[T any](p *parser, separator string, item func() T) []T {
	items := []T{item()}
	for p.accept(separator) {
		items = append(items, item())
	}
	return items
}

// until reads items that are separated by commas, and then the closing symbol.
func until[T any](p *parser, closing string, item func() T) []T {
	var items []T
	for !p.accept(closing) {
		if p.accept(",") {
			continue
		}
		items = append(items, item())
		if s := p.symbol(0); s != "," && s != closing {
			p.unexpected(`"," or ` + strconv.Quote(closing))
		}
	}
	return items
}

// parameters reads a list in brackets or parentheses, if there is one.
func parameters[T any](p *parser, item func() T) []T {
	switch {
	case p.accept("["):
		return until(p, "]", item)
	case p.accept("("):
		return until(p, ")", item)
	}
	return nil
}
