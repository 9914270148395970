package export

import (
	"context"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/testera-go/testera/gen/corpus"
	"github.com/testera-go/testera/gen/render/svg"
)

// maxPictures is about where a browser takes longer to open the page than anyone waits.
const maxPictures = 10_000

// picturesPerProcess spreads the cost of starting Graphviz.
const picturesPerProcess = 100

//go:embed gallery.html
var galleryText string

// card is one input in the gallery.
type card struct {
	ID, Class, JSON string
	Picture         template.HTML
	graph           string
}

// shelf is the inputs of one size.
type shelf struct {
	Size  int
	Cards []*card
}

// page is what the template shows.
type page struct {
	corpus.Header
	Shelves []shelf
	IsModel bool
	Noun    string
}

// writeGallery writes a page that draws the inputs, and needs no other file.
func (j *job) writeGallery(ctx context.Context, w io.Writer) error {
	if err := svg.Available(); err != nil {
		return err
	}
	var cards []*card
	var shelves []shelf
	err := j.each(ctx, func(in Input) error {
		if len(cards) == maxPictures {
			return fmt.Errorf("a gallery draws at most %d inputs; lower the bound, or choose some with --sample, --limit or --select", maxPictures)
		}
		c := &card{ID: in.ID(), Class: in.Class, JSON: string(in.JSON), graph: in.graph()}
		at, found := slices.BinarySearchFunc(shelves, in.Size, func(s shelf, size int) int { return s.Size - size })
		if !found {
			shelves = slices.Insert(shelves, at, shelf{Size: in.Size})
		}
		cards, shelves[at].Cards = append(cards, c), append(shelves[at].Cards, c)
		return nil
	})
	if err == nil {
		err = j.draw(ctx, cards)
	}
	if err != nil {
		return err
	}
	p := page{Header: j.Header, Shelves: shelves, IsModel: j.Schema == nil, Noun: "input"}
	if p.Version = corpus.Version; p.IsModel {
		p.Noun = "instance"
	}
	return template.Must(template.New("gallery").Parse(galleryText)).Execute(w, p)
}

func (j *job) draw(ctx context.Context, cards []*card) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(j.Workers)
	for some := range slices.Chunk(cards, picturesPerProcess) {
		group.Go(func() error {
			graphs := make([]string, len(some))
			for i, c := range some {
				graphs[i] = c.graph
			}
			pictures, err := svg.Draw(ctx, graphs...)
			for i, picture := range pictures {
				some[i].Picture = template.HTML(picture) // Graphviz has escaped the text in it
			}
			return err
		})
	}
	return group.Wait()
}
