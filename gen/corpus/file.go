package corpus

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/testera-go/testera/gen/heap"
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
	// IsType is set if the target is a type.
	IsType bool `json:"is_type,omitempty"`
	Bound  int  `json:"bound"`
	// Contract is a hash of all that decides which inputs there are.
	Contract string `json:"contract"`
	// Selection is the options that chose a part of the inputs, if any did.
	Selection string `json:"selection,omitempty"`
	// Shard counts from 0, and means nothing if Shards is 0.
	Shard  int `json:"shard,omitempty"`
	Shards int `json:"shards,omitempty"`
	// Code identifies the code that chose a shard's inputs, which must be that of the other shards.
	Code  string `json:"code,omitempty"`
	Count int64  `json:"count"`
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

// ID names an input by a hash of its JSON, so it is the same at every bound
// and in every shard and selection.
func ID(input []byte) string { return string(appendID(nil, input)) }

func appendID(b, input []byte) []byte {
	var sum [8]byte
	binary.BigEndian.PutUint64(sum[:], xxhash.Sum64(input))
	return hex.AppendEncode(b, sum[:])
}

// Line is one input of a corpus.
type Line struct {
	Size int
	// Class says what the input stands for in a selection.
	Class string
	JSON  []byte
}

// ID returns the id of the input.
func (l Line) ID() string { return ID(l.JSON) }

// Append appends the line, with its newline.
func (l Line) Append(b []byte) []byte {
	return l.appendWith(b, func(b []byte) []byte { return append(b, l.JSON...) })
}

// appendWith appends the line with the JSON that input appends.
func (l Line) appendWith(b []byte, input func([]byte) []byte) []byte {
	id := len(b) + len(`{"id":"`)
	b = appendInt(append(b, `{"id":"0123456789abcdef","size":`...), l.Size)
	if l.Class != "" {
		b = append(append(b, `,"class":`...), Quote(l.Class)...)
	}
	b = append(b, `,"input":`...)
	start := len(b)
	b = input(b)
	appendID(b[:id], b[start:]) // in place
	return append(b, "}\n"...)
}

// IsNative reports whether Go's fuzzer has the type of every parameter. A seed
// then lists the arguments. Otherwise it is one []byte: the input's JSON.
func IsNative(schema *heap.Schema) bool {
	params := schema.Type(schema.In).Fields
	return len(params) > 0 && !slices.ContainsFunc(params, func(param heap.Field) bool {
		t := schema.Type(param.Type)
		return t.Go != "[]uint8" && (!t.Kind.IsScalar() || t.Package != "" || t.Go == "uintptr")
	})
}
