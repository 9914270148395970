package bench

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"strings"
)

//go:embed page.html
var pageSource string

// WriteHTML writes a page, which needs no network, with plots of cost against size.
func WriteHTML(w io.Writer, reports []*Report) error {
	page, err := template.New("page").Funcs(template.FuncMap{"plots": plots, "figure": figure, "colour": colour}).Parse(pageSource)
	if err != nil {
		return err
	}
	return page.Execute(w, reports)
}

// The frame of a plot, within the viewBox of the page.
const left, right, top, bottom = 52.0, 346.0, 12.0, 206.0

type plot struct {
	Title          string
	XTicks, YTicks []tick
	Lines          []line
}

type tick struct {
	At    float64
	Label string
}

type line struct {
	Colour, Dashes, Path string
	Points               []point
}

type point struct {
	X, Y  float64
	Label string
}

// palette is Okabe and Ito's, which the colour-blind can tell apart.
var palette = []string{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#777777"}

func colour(series int) string { return palette[series%len(palette)] }

// plots draws a report. The three of time share a scale, so that they can be compared.
func plots(r *Report) []plot {
	first, last, slowest, most := math.MaxInt, 0, 0.0, 0.0
	for _, series := range r.Series {
		for _, m := range series.Sizes {
			first, last, slowest, most = min(first, m.Size), max(last, m.Size), max(slowest, m.Worst), max(most, m.Allocs)
		}
	}
	if first > last {
		return nil
	}
	x := func(size int) float64 {
		return round(left + (right-left)*(float64(size-first)+0.5)/float64(last-first+1))
	}
	draw := func(title, unit string, highest float64, of func(Measurement) float64) plot {
		p, step := plot{Title: title + ", " + unit}, tickStep(highest)
		steps := max(math.Ceil(highest/step), 1)
		y := func(value float64) float64 { return round(bottom - (bottom-top)*value/(steps*step)) }
		for i := range int(steps) + 1 {
			p.YTicks = append(p.YTicks, tick{y(float64(i) * step), fmt.Sprintf("%.6g", float64(i)*step)})
		}
		for size := first; size <= last; size += (last-first)/12 + 1 {
			p.XTicks = append(p.XTicks, tick{x(size), fmt.Sprint(size)})
		}
		for i, series := range r.Series {
			l := line{Colour: colour(i), Dashes: strings.Repeat("4 ", i/len(palette))}
			for _, m := range series.Sizes {
				at := point{x(m.Size), y(of(m)), strings.TrimSpace(fmt.Sprintf("%s size %d: %s %s", series.Implementation, m.Size, figure(of(m)), unit))}
				l.Points, l.Path = append(l.Points, at), l.Path+fmt.Sprintf("%g,%g ", at.X, at.Y)
			}
			p.Lines = append(p.Lines, l)
		}
		return p
	}
	return []plot{
		draw("Mean", "ns", slowest, func(m Measurement) float64 { return m.Mean }),
		draw("Median", "ns", slowest, func(m Measurement) float64 { return m.Median }),
		draw("Worst", "ns", slowest, func(m Measurement) float64 { return m.Worst }),
		draw("Allocations", "per call", max(most, 1), func(m Measurement) float64 { return m.Allocs }),
	}
}

func round(x float64) float64 { return math.Round(10*x) / 10 }

// tickStep returns 1, 2 or 5 times a power of ten, which divides an axis into about five parts.
func tickStep(highest float64) float64 {
	rough := max(highest, 0.01) / 6
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= rough {
			return factor * power
		}
	}
	return 10 * power
}
