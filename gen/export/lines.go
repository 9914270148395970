package export

import (
	"context"
	"io"

	"golang.org/x/sync/errgroup"
)

// linesPerPiece is enough to pay for handing a piece over, and keeps one of
// usual inputs within a processor's cache until it is written.
const linesPerPiece = 1024

// piece is some consecutive lines on their way out.
type piece struct {
	text  []byte
	ready chan struct{}
}

// writeLines encodes on several goroutines, since corpora in this format are the
// large ones. A fixed set of pieces goes round, so a slow reader costs no memory.
func (j *job) writeLines(ctx context.Context, w io.Writer) error {
	free, queue := make(chan *piece, 2*j.Workers), make(chan *piece, 2*j.Workers)
	for range cap(free) {
		free <- &piece{ready: make(chan struct{}, 1)}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for p := range queue {
			<-p.ready
			if _, err := w.Write(p.text); err != nil {
				return err
			}
			free <- p
		}
		return nil
	})
	group.Go(func() error {
		defer close(queue)
		return j.source(ctx, func(b Batch) error {
			for from := int64(0); from < b.Count; from += linesPerPiece {
				select {
				case <-ctx.Done():
					return ctx.Err()
				case p := <-free:
					queue <- p
					p.encode(b, from, min(from+linesPerPiece, b.Count))
				}
			}
			j.Header.Count += b.Count
			return nil
		})
	})
	return group.Wait()
}

// encode fills the piece, in the background if the batch allows that.
func (p *piece) encode(b Batch, from, to int64) {
	if p.text = p.text[:0]; b.AppendLines != nil {
		go func() {
			p.text = b.AppendLines(p.text, from, to)
			p.ready <- struct{}{}
		}()
		return
	}
	for i := from; i < to; i++ {
		p.text = b.At(i).Append(p.text)
	}
	p.ready <- struct{}{}
}
