package corpus

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"io"
	"math"

	"github.com/cespare/xxhash/v2"
)

// Version is the version of the format that this package writes.
const Version = 1

// formatName is the value of [Header.Format], by which a corpus is told from other JSON.
const formatName = "testera-corpus"

// Header is the first line of a corpus that was written to a file.
type Header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Source is the import path of the package, or the file name of the model.
	Source string `json:"source"`
	// Target is the type, function or command whose inputs these are.
	Target string `json:"target"`
	Bound  int    `json:"bound"`
	// Contract is a hash of all that decides which inputs there are.
	Contract string `json:"contract"`
	// Selection is the options that chose a part of the inputs, if any did.
	Selection string `json:"selection,omitempty"`
	// Shard counts from 0, and means nothing if Shards is 0.
	Shard  int   `json:"shard,omitempty"`
	Shards int   `json:"shards,omitempty"`
	Count  int64 `json:"count"`
}

// Line returns the header as a line of JSON. Its length does not depend on
// the count, so it can be overwritten once that is known.
func (h Header) Line() []byte {
	h.Format, h.Version = formatName, Version
	line, _ := json.Marshal(h)
	h.Count = math.MaxInt64
	longest, _ := json.Marshal(h)
	return append(append(line, bytes.Repeat([]byte{' '}, len(longest)-len(line))...), '\n')
}

// Write writes a corpus: the header, then the lines that body writes to the
// same file and counts.
func Write(file interface {
	io.Writer
	io.WriterAt
}, h Header, body func() (count int64, err error)) error {
	_, err := file.Write(h.Line())
	if err == nil {
		h.Count, err = body()
	}
	if err == nil {
		_, err = file.WriteAt(h.Line(), 0)
	}
	return err
}

// ID names an input by a hash of its JSON, so it is the same at every bound
// and in every shard and selection.
func ID(input []byte) string { return string(appendID(nil, input)) }

func appendID(b, input []byte) []byte {
	var sum [8]byte
	binary.BigEndian.PutUint64(sum[:], xxhash.Sum64(input))
	return hex.AppendEncode(b, sum[:])
}

// AppendLine appends the line of an input, whose JSON is what input appends.
func AppendLine(b []byte, size int, input func([]byte) []byte) []byte {
	id := len(b) + len(`{"id":"`)
	b = append(b, `{"id":"0123456789abcdef","size":`...)
	b = append(appendInt(b, size), `,"input":`...)
	start := len(b)
	b = input(b)
	appendID(b[:id], b[start:]) // in place
	return append(b, "}\n"...)
}
