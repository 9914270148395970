// Package svg lays out DOT graphs with Graphviz's dot program.
package svg

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
)

// Available returns an error that says how to install Graphviz, if it is missing.
func Available() error {
	if _, err := exec.LookPath("dot"); err != nil {
		return errors.New("drawing needs Graphviz, and its dot program is not on PATH; " +
			"install it (apt install graphviz, brew install graphviz or winget install graphviz), or ask for DOT output")
	}
	return nil
}

// Draw returns an svg element for each graph. An element can stand in an HTML
// page, or be a file by itself.
func Draw(ctx context.Context, graphs ...string) ([][]byte, error) {
	if err := Available(); err != nil {
		return nil, err
	}
	var complaints bytes.Buffer
	dot := exec.CommandContext(ctx, "dot", "-Tsvg")
	dot.Stdin, dot.Stderr = strings.NewReader(strings.Join(graphs, "\n")), &complaints
	out, err := dot.Output()
	if err != nil {
		return nil, fmt.Errorf("dot -Tsvg: %w: %s", err, bytes.TrimSpace(complaints.Bytes()))
	}
	// Text within a picture is escaped, so these tags are never part of it.
	var pictures [][]byte
	for document := range bytes.SplitAfterSeq(out, []byte("</svg>")) {
		if start := bytes.Index(document, []byte("<svg")); start >= 0 {
			pictures = append(pictures, document[start:])
		}
	}
	if len(pictures) != len(graphs) {
		return nil, fmt.Errorf("dot -Tsvg drew %d of %d graphs: %s", len(pictures), len(graphs), bytes.TrimSpace(complaints.Bytes()))
	}
	return pictures, nil
}
