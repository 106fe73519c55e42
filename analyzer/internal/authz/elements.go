package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
)

// One iteration of a loop stands for all, so a check in it is a check of every element. That fails where
// the loop is content with one element that passes.

// checkedElement is attached to the prover's list for each fact about every element of a caller's list.
type checkedElement struct {
	element *flow.Value
	at      *flow.Point
}

func (checkedElement) IsModel() {}

// partly is attached to such an element, with the guess that all were checked after all.
type partly struct {
	guess *Fact
	// taken is true on the paths that may have checked only some.
	taken *flow.Cell
}

func (partly) IsModel() {}

// Shortcut is told that the present path lets one iteration decide for a loop that began after the point.
func (p *Prover) Shortcut(at interp.Site, start *flow.Point) {
	if at.Instr.Pos.Line == 0 {
		at = p.branch
	}
	var marked []*flow.Value
	for model := range p.elements.Attachments {
		if c := model.(checkedElement); start != nil && c.at.After(start) && !slices.Contains(marked, c.element) {
			marked = append(marked, c.element)
			m := partly{&Fact{Kind: Authorized, Site: at, Doubt: p.doubtAt(causes.PartOfList, at)}, new(flow.Cell)}
			p.Store(m.taken, flow.True)
			p.Attach(c.element, m)
		}
	}
}

// wholly is the claim that no loop has been content with some of the elements that a value is made from.
func (p *Prover) wholly(v *flow.Value) flow.Paths {
	if v.Has&flow.FromCaller == 0 || !p.elements.HasAttachments() {
		return flow.AllPaths
	}
	paths := flow.AllPaths
	for model := range v.Attachments {
		if m, ok := model.(partly); ok {
			paths = p.both(paths, func() flow.Paths {
				return p.first(func() flow.Paths { return p.Is(p.Load(m.taken), false) }, func() flow.Paths { return p.use(m.guess, flow.AllPaths) })
			})
		}
	}
	if len(v.Args) != 1 {
		return paths
	}
	return p.both(paths, func() flow.Paths { return p.wholly(v.Args[0]) })
}

// mayTie reports whether a fact can show whose a value is. A comparison can only with the principal or a key.
func (p *Prover) mayTie(f *Fact) bool {
	return f.Kind != Equal || p.MayIdentify(f.peer) || slices.ContainsFunc(p.Sources(f.peer, false), isKeyOfOwnedRow)
}
