package relational

import (
	"github.com/testera-go/testera/relational/core"
	"github.com/testera-go/testera/relational/syntax"
)

func confine(binders []binder, body *core.Node, quantifier syntax.Op) {
	for _, b := range binders {
		if b.over.extent != finite {
			b.at.fail("%s has no end, as the values of a contract are unbounded; take %s from a finite set, such as xs.inds or range[0, n]",
				b.at.quote(), b.variable.Name)
		}
	}
}
