package corpus

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"strconv"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/testera-go/testera/gen/heap"
)

// maxLine bounds the memory that one input takes.
const maxLine = 64 << 20

// Entry is one input of a corpus.
type Entry struct {
	ID    string          `json:"id"`
	Size  int             `json:"size"`
	Input json.RawMessage `json:"input"`
	// Where is the file and line, for messages.
	Where string `json:"-"`
}

// Decode returns the input. An error names the file, the line and the field.
func (e *Entry) Decode(schema *heap.Schema) (*heap.Heap, error) {
	h, err := Decode(schema, e.Input)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.Where, err)
	}
	return h, nil
}

// Reader streams a corpus.
type Reader struct {
	// Header is nil if the corpus has none, as when it came from standard output.
	Header *Header

	file    *os.File
	scanner *bufio.Scanner
	line    int
	unread  bool // the scanner holds a line that Next has not returned
	count   int64
}

// Open opens a corpus and reads its header. The caller closes it.
func Open(path string) (*Reader, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{file: file, scanner: bufio.NewScanner(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))}
	r.scanner.Buffer(make([]byte, 1<<16), maxLine)
	if err := r.readHeader(); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// Entries yields the inputs of a corpus, and ends after an error. It is an error if there is none.
func Entries(path string) iter.Seq2[*Entry, error] {
	return func(yield func(*Entry, error) bool) {
		r, err := Open(path)
		if err != nil {
			yield(nil, err)
			return
		}
		defer r.Close()
		for {
			e, err := r.Next()
			if errors.Is(err, io.EOF) && r.count == 0 {
				err = fmt.Errorf("%s has no inputs", path)
			}
			if errors.Is(err, io.EOF) || !yield(e, err) || err != nil {
				return
			}
		}
	}
}

// IsCorpus reports whether a file starts as a corpus does.
func IsCorpus(path string) bool {
	r, err := Open(path)
	if err != nil {
		return errors.Is(err, errVersion)
	}
	defer r.Close()
	if r.Header == nil {
		_, err = r.Next()
	}
	return err == nil
}

// Close closes the file.
func (r *Reader) Close() { _ = r.file.Close() }

var errVersion = errors.New("this testera reads version " + strconv.Itoa(Version))

func (r *Reader) readHeader() error {
	if r.unread = r.scan(); !r.unread {
		return r.scanError()
	}
	var h Header
	err := json.Unmarshal(r.scanner.Bytes(), &h)
	switch {
	case h.Format != formatName:
		return nil
	case h.Version != Version && (err == nil || h.Version != 0):
		return r.errorf("the corpus has format version %d, and %w", h.Version, errVersion)
	case err != nil:
		return r.errorf("bad header: %w", err)
	}
	r.Header, r.unread = &h, false
	return nil
}

// scan moves to the next line that is not blank.
func (r *Reader) scan() bool {
	for r.line++; r.scanner.Scan(); r.line++ {
		if len(bytes.TrimSpace(r.scanner.Bytes())) > 0 {
			return true
		}
	}
	return false
}

func (r *Reader) scanError() error {
	err := r.scanner.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		return r.errorf("the line is longer than %d MB", maxLine>>20)
	}
	return err
}

func (r *Reader) where() string { return r.file.Name() + ":" + strconv.Itoa(r.line) }

func (r *Reader) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", r.where(), fmt.Errorf(format, args...))
}

// Next returns the next input, or io.EOF after the last. A corpus with more or
// fewer inputs than its header says ends in an error instead.
func (r *Reader) Next() (*Entry, error) {
	if !r.unread && !r.scan() {
		if err := r.scanError(); err != nil {
			return nil, err
		}
		if r.Header != nil && r.count != r.Header.Count {
			return nil, fmt.Errorf("%s has %d inputs, but its header says %d; if it was edited on purpose, correct the header's count",
				r.file.Name(), r.count, r.Header.Count)
		}
		return nil, io.EOF
	}
	r.unread = false
	r.count++
	e := &Entry{Where: r.where()}
	if err := json.Unmarshal(r.scanner.Bytes(), e); err != nil {
		return nil, r.errorf("a corpus has one JSON object a line: %w", err)
	}
	if e.Input == nil {
		return nil, r.errorf(`the line has no "input"; a header can only be the first line, and "testera merge" joins corpora`)
	}
	return e, nil
}
