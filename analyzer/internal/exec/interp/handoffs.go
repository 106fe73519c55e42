package interp

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// Middleware often calls the next handler in several places. Those paths are merged and the call is made
// once, or else a chain would cost the product of its parts.

// postponedCall is one such call that a path has come to.
type postponedCall struct {
	program.Handoff
	at   *flow.Point
	args []*flow.Value
}

func (c postponedCall) goesOn() bool { return !c.Last }

// postpone ends the present path at a call, if that is to be made with others once all paths have ended.
func (f *Frame) postpone(in *ir.Instr) bool {
	i := slices.IndexFunc(f.handoffs, func(h program.Handoff) bool { return h.Instr == in })
	if i >= 0 {
		f.postponed = append(f.postponed, postponedCall{f.handoffs[i], f.m.At, f.values(in.Args)})
	}
	return i >= 0
}

func (f *Frame) makeHandoffs() {
	f.handOver()
	goesOn := slices.ContainsFunc(f.postponed, postponedCall.goesOn)
	for len(f.postponed) > 0 {
		first := f.postponed[0]
		var alike []postponedCall
		f.postponed = slices.DeleteFunc(f.postponed, func(c postponedCall) bool {
			same := c.Op == first.Op && c.Name == first.Name && c.args[0] == first.args[0]
			if same {
				alike = append(alike, c)
			}
			return same
		})
		f.callTogether(alike, goesOn)
	}
	if goesOn {
		f.steps(f.Func.Plan().Steps[1:])
	}
}

// callTogether makes several calls as one. If the function goes on, each path then returns to where it came from.
func (f *Frame) callTogether(calls []postponedCall, goesOn bool) {
	m := f.m
	points, args := make([]*flow.Point, len(calls)), make([]*flow.Value, len(calls))
	for i, c := range calls {
		points[i], args[i] = c.at, flow.New(flow.Tuple, "", c.args...)
	}
	join := m.Merge(points)
	result := f.callWith(calls[0].Instr, join.ChooseMembers(args))
	if !goesOn {
		if f.runDefers(); m.At != nil {
			f.exits, f.results = append(f.exits, m.At), append(f.results, result)
		}
		return
	}
	for i, returned := 0, m.At; i < len(calls) && returned != nil; i++ {
		if m.At = returned; join == nil || m.Narrow(join, 1<<i) {
			f.yield(calls[i].Instr, result)
			f.instructions(calls[i].Block, calls[i].Index+1)
		}
	}
}
