package layout

import "github.com/testera-go/testera/gen/diagram"

// Each visits the inputs of a diagram, but for those at the ascending positions
// in skip, until visit returns false. The input is overwritten by the next.
func (l *Layout) Each(d *diagram.Diagram, skip []int64, visit func(position int64, in Input) bool) {
	in, position := make(Input, len(l.Cells)), int64(-1)
	d.Walk(func(choices []ChoiceID) {
		for _, choice := range choices {
			l.Set(in, choice)
		}
	}, func() bool {
		if position++; len(skip) > 0 && skip[0] == position {
			skip = skip[1:]
			return true
		}
		return visit(position, in)
	})
}
