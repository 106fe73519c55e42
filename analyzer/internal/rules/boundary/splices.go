package boundary

import (
	"fmt"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
)

// reportSplices finds the caller's text written into a statement, which can then undo any owner test.
func reportSplices(p *checker.Pass) {
	if p.Entry == nil {
		return
	}
	for s := range trace.Each[*trace.Statement](p.NewEvents()) {
		for r := range authz.Reaches(s.Execution) {
			if len(r.Variant.Spliced) == 0 || !r.Ref.Table.Owned() || p.Exempt(s.Execution) {
				continue
			}
			for _, text := range r.Variant.Spliced {
				if text.Source == flow.FromCaller && !text.Carries(flow.Numeric{}) && !authz.HasFacts(text) && !isTested(p, text) {
					p.At(s)
					addSplice(p, r, text)
				}
			}
		}
	}
}

// isTested reports whether the program has asked more of some text than whether it is empty, as an
// allow-list, a pattern or a validator does.
func isTested(p *checker.Pass, text *flow.Value) bool {
	for branch := range trace.Each[*trace.Branch](p.Events) {
		tested := false
		if test := authz.Elementary(branch.Condition); test != text && test.Kind != flow.Length {
			p.Prover.Walk(test, flow.FromCaller, func(v *flow.Value) bool {
				for whole := text; whole != nil && v != test; whole = whole.Parent() {
					tested = tested || v == whole
				}
				return !tested && v.Source != flow.FromCaller && v.Source != flow.FromRow
			})
		}
		if tested {
			return true
		}
	}
	return false
}

func addSplice(p *checker.Pass, r authz.Reach, chosen *flow.Value) {
	doubts, stands := p.UnlessOperator()
	if !stands {
		return
	}
	if added := p.AddPath(r.Execution.Site, fmt.Sprint(r.Execution.Supplier.Place()), "runs the statement", checker.Diagnosis{
		Message: fmt.Sprintf("%s is written into the text of %s, so the caller can undo its test of %s", authz.Describe(chosen), checker.Action(r.Ref), checker.OwnerOf(r.Ref.Table)),
		Advice:  "Bind the value as a parameter, or choose the text from constants.",
	}); added != nil {
		p.Attach(added, r)
		added.Doubts = doubts
	}
}
