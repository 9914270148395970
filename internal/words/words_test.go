package words

import "testing"

func TestWords(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Count(0, "input"), "0 inputs"},
		{Count(1, "input"), "1 input"},
		{Count(999, "call"), "999 calls"},
		{Count(1_002_030, "call"), "1,002,030 calls"},
		{Shell("testera", "--tags=a,b", "./tree"), "testera --tags=a,b ./tree"},
		{Shell("", "a b", "^Test$", "it's"), `'' 'a b' '^Test$' 'it'\''s'`},
	} {
		if c.got != c.want {
			t.Errorf("got %s, want %s", c.got, c.want)
		}
	}
}
