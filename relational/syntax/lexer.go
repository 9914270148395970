package syntax

import (
	"math/big"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/testera-go/testera/relational/core"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	nameToken
	numberToken
	decimalToken
	stringToken
	symbolToken // punctuation or a keyword
)

type token struct {
	kind tokenKind
	// text has one spelling for each symbol, the decimal digits of a number,
	// and the content of a string.
	text       string
	pos        core.Pos
	start, end int
}

var keywords = func() map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(`abstract after all always and as assert before but check disj else enum
		eventually exactly expect extends fact for fun historically iden iff implies in Int int let lone module no
		none not once one open or pred private releases run seq set sig since some steps String sum this triggered
		univ until var`) {
		set[word] = true
	}
	return set
}()

// Escape returns the spelling of a foreign name in formulas: a keyword takes a trailing underscore.
func Escape(name string) string {
	if keywords[name] {
		return name + "_"
	}
	return name
}

// punctuation lists each symbol before those that it starts with.
var punctuation = strings.Fields(`<=> >>> && || ++ -> :: :> <: <= =< => >= << >> ! # & ( ) * + , - . / : ; < = > @ [ ] ^ { | } ~ ' ‘ ’`)

var synonyms = map[string]string{
	"&&": "and", "||": "or", "!": "not", "=>": "implies", "<=>": "iff", "=<": "<=", "::": ".", "‘": "'", "’": "'",
}

var decimal = regexp.MustCompile(`^[0-9]+\.[0-9]+`)

// maxDigits keeps the conversion of a number, which is quadratic, instant.
const maxDigits = 1000

type lexer struct {
	text   string
	offset int
	pos    core.Pos
}

// scan splits text, which starts at pos, into tokens. The last is an endToken.
func scan(text string, pos core.Pos) ([]token, error) {
	l := &lexer{text: text, pos: pos}
	tokens := make([]token, 0, len(text)/8+1)
	for {
		if err := l.skipBlanks(); err != nil {
			return nil, err
		}
		t := token{pos: l.pos, start: l.offset}
		var err error
		if t.kind, t.text, err = l.next(); err != nil {
			return nil, err
		}
		t.end = l.offset
		tokens = append(tokens, t)
		if t.kind == endToken {
			return tokens, nil
		}
	}
}

// DeclaresSig reports whether a text has a sig, an enum or a module with parameters. It skips what it cannot read.
func DeclaresSig(text string) bool {
	l := &lexer{text: lineEnds.Replace(text)}
	previous, inHeader := "", false
	for l.skipBlanks() == nil && l.rest() != "" {
		kind, word, err := l.next()
		if err != nil {
			l.takeWhile(func(r rune) bool { return r != '\n' && r != ' ' && r != '\ufeff' })
			l.takeWhile(func(r rune) bool { return r == '\ufeff' })
			continue
		}
		if kind == nameToken && (previous == "sig" || previous == "enum") || inHeader && word == "[" {
			return true
		}
		if kind == symbolToken {
			inHeader = word == "module" || inHeader && word == "/"
		}
		if previous == "." || kind != symbolToken { // t.sig is a slip for t.sig_
			word = ""
		}
		previous = word
	}
	return false
}

func (l *lexer) rest() string { return l.text[l.offset:] }

// take consumes n bytes. Columns count characters.
func (l *lexer) take(n int) string {
	taken := l.rest()[:n]
	for _, r := range taken {
		if l.pos.Column++; r == '\n' {
			l.pos.Line, l.pos.Column = l.pos.Line+1, 1
		}
	}
	l.offset += n
	return taken
}

func (l *lexer) takeWhile(wanted func(rune) bool) string {
	return l.take(len(l.rest()) - len(strings.TrimLeftFunc(l.rest(), wanted)))
}

func (l *lexer) skipBlanks() error {
	for {
		l.takeWhile(unicode.IsSpace)
		switch rest := l.rest(); {
		case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "--"):
			l.takeWhile(func(r rune) bool { return r != '\n' })
		case strings.HasPrefix(rest, "/*"):
			length := strings.Index(rest[2:], "*/")
			if length < 0 {
				return core.Errorf(l.pos, "this comment has no closing */")
			}
			l.take(length + 4)
		default:
			return nil
		}
	}
}

func startsName(r rune) bool { return unicode.IsLetter(r) || r == '_' || r == '$' }

func continuesName(r rune) bool {
	return startsName(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '"'
}

func (l *lexer) next() (tokenKind, string, error) {
	r, size := utf8.DecodeRuneInString(l.rest())
	switch {
	case size == 0:
		return endToken, "", nil
	case startsName(r):
		word := l.takeWhile(continuesName)
		if keywords[word] {
			return symbolToken, word, nil
		}
		return nameToken, word, nil
	case '0' <= r && r <= '9':
		// After a dot, as in grid.0.1, the digits are atoms to join.
		if digits := decimal.FindString(l.rest()); digits != "" && !strings.HasSuffix(l.text[:l.offset], ".") {
			return decimalToken, l.take(len(digits)), nil
		}
		digits, err := l.number()
		return numberToken, digits, err
	case r == '"':
		content, err := l.quoted()
		return stringToken, content, err
	case strings.HasPrefix(l.rest(), "=="):
		return 0, "", core.Errorf(l.pos, "== is not an operator; write = to compare")
	case r == '%':
		return 0, "", core.Errorf(l.pos, "%% is not an operator; write rem[a, b]")
	case r == utf8.RuneError:
		return 0, "", core.Errorf(l.pos, "this is not UTF-8 text; save the file as UTF-8")
	}
	for _, symbol := range punctuation {
		if strings.HasPrefix(l.rest(), symbol) {
			l.take(len(symbol))
			if canonical, ok := synonyms[symbol]; ok {
				symbol = canonical
			}
			return symbolToken, symbol, nil
		}
	}
	return 0, "", core.Errorf(l.pos, "unexpected character %q", r)
}

func (l *lexer) number() (string, error) {
	pos := l.pos
	word := l.takeWhile(continuesName)
	if len(word) > maxDigits {
		return "", core.Errorf(pos, "this number has more than %d digits", maxDigits)
	}
	digits, base := strings.ReplaceAll(word, "_", ""), 10
	if hex, ok := strings.CutPrefix(digits, "0x"); ok {
		digits, base = hex, 16
	} else if binary, ok := strings.CutPrefix(digits, "0b"); ok {
		digits, base = binary, 2
	}
	n, ok := new(big.Int).SetString(digits, base)
	if !ok {
		return "", core.Errorf(pos, "%s is not a number, and a name cannot start with a digit", word)
	}
	return n.String(), nil
}

var escapes = map[byte]byte{'n': '\n', 't': '\t', '"': '"', '\\': '\\'}

func (l *lexer) quoted() (string, error) {
	var content strings.Builder
	rest := l.rest()
	for i := 1; i < len(rest) && rest[i] != '\n'; i++ {
		c := rest[i]
		if c == '"' {
			l.take(i + 1)
			return content.String(), nil
		}
		if c == '\\' && i+1 < len(rest) {
			i++
			if c = escapes[rest[i]]; c == 0 {
				return "", core.Errorf(l.pos, `this string has an unknown escape; the known ones are \n, \t, \" and \\`)
			}
		}
		content.WriteByte(c)
	}
	return "", core.Errorf(l.pos, "this string has no closing quote on its line")
}
