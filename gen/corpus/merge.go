package corpus

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
)

// Merge joins the shards of a corpus, smaller inputs first, and writes the
// whole with its header. It refuses a missing, repeated or mismatched shard
// before it writes anything.
func Merge(ctx context.Context, w io.Writer, paths []string) error {
	var shards []*shard
	for _, path := range paths {
		r, err := Open(path)
		if err != nil {
			return err
		}
		defer r.Close()
		if r.Header == nil {
			return fmt.Errorf("%s has no header, which says what it is a shard of; write each shard with -o", path)
		}
		shards = append(shards, &shard{Reader: r, path: path})
	}
	whole, err := join(shards)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(w, 1<<16)
	if _, err := out.Write(whole.Line()); err != nil {
		return err
	}
	for size := math.MinInt; size != exhausted; {
		next := exhausted
		for _, s := range shards {
			if err := s.copyUpTo(ctx, out, size); err != nil {
				return err
			}
			next = min(next, s.size)
		}
		size = next
	}
	return out.Flush()
}

// exhausted is the size of the input after a shard's last.
const exhausted = math.MaxInt

// shard is a corpus that is being merged, and its next line.
type shard struct {
	*Reader
	path string
	line []byte
	size int
}

func (s *shard) copyUpTo(ctx context.Context, w *bufio.Writer, size int) error {
	for s.size != exhausted && (s.line == nil || s.size <= size) {
		if s.line != nil {
			_, _ = w.Write(s.line) // the next write fails too
			if err := errors.Join(w.WriteByte('\n'), ctx.Err()); err != nil {
				return err
			}
		}
		switch e, err := s.Next(); {
		case errors.Is(err, io.EOF):
			s.size = exhausted
		case err != nil:
			return err
		default:
			s.line, s.size = bytes.TrimSpace(s.scanner.Bytes()), min(e.Size, exhausted-1)
		}
	}
	return nil
}

// join sorts the shards, and returns the header of the corpus that they make up.
func join(shards []*shard) (Header, error) {
	if len(shards) == 0 {
		return Header{}, errors.New("there is no corpus to merge")
	}
	slices.SortStableFunc(shards, func(a, b *shard) int { return a.Header.Shard - b.Header.Shard })
	first := shards[0]
	whole, count := *first.Header, max(first.Header.Shards, 1)
	whole.Shards, whole.Code, whole.Count = 0, "", 0
	for _, s := range shards {
		if err := sameRun(first, s); err != nil {
			return whole, err
		}
		if index := s.Header.Shard; index < 0 || index >= count {
			return whole, fmt.Errorf("%s says it is shard %d/%d", s.path, index, count)
		}
		whole.Count += s.Header.Count
	}
	for i := range max(count, len(shards)) {
		switch {
		case i == len(shards) || shards[i].Header.Shard > i:
			return whole, fmt.Errorf("shard %d/%d is missing", i, count)
		case shards[i].Header.Shard < i:
			return whole, fmt.Errorf("shard %d/%d is repeated: %s and %s", i-1, count, shards[i-1].path, shards[i].path)
		}
	}
	return whole, nil
}

func sameRun(a, b *shard) error {
	for _, property := range []struct {
		name string
		a, b any
	}{
		{"source", a.Header.Source, b.Header.Source},
		{"target", a.Header.Target, b.Header.Target},
		{"bound", a.Header.Bound, b.Header.Bound},
		{"number of shards", a.Header.Shards, b.Header.Shards},
		{"selection", a.Header.Selection, b.Header.Selection},
		{"contract", a.Header.Contract, b.Header.Contract},
		{"code", a.Header.Code, b.Header.Code},
	} {
		if property.a != property.b {
			return fmt.Errorf("%s and %s are not shards of one run: the %s is %v in one and %v in the other",
				a.path, b.path, property.name, property.a, property.b)
		}
	}
	return nil
}
