package interp

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

// A setting often picks one of two middlewares, or whether there is one at all, and both ways lead to the
// same handler. A relay runs the outer ones first, and merges the paths that they pass on, so that what lies
// behind them runs once.

// relay holds the calls that wait their turn, all of which stand for one call of a choice.
type relay struct {
	waiting []leg
	// running names the function that may add its own last calls to those.
	running string
}

// leg is a call that a path has come to.
type leg struct {
	at *flow.Point
	// args starts with the function or receiver.
	args []*flow.Value
	call func(args []*flow.Value) *flow.Value
}

// relayed makes a call of a choice by a relay. It returns nil if no alternative passes its request on.
func (m *Machine) relayed(args []*flow.Value, call func(args []*flow.Value) *flow.Value) *flow.Value {
	if !m.InRequests {
		return nil
	}
	targets := m.targetsOf(args[0])
	if len(targets) < 2 || len(targets) > m.MaxTargets() || !slices.ContainsFunc(targets, m.passesOn) {
		return nil
	}
	r, outer := &relay{}, m.relay
	defer func() { m.relay = outer }()
	m.await(r, leg{m.At, args, call})
	var exits []*flow.Point
	var results []*flow.Value
	for len(r.waiting) > 0 {
		legs := r.takeOutermost()
		var points []*flow.Point
		var tuples []*flow.Value
		for _, l := range legs {
			points, tuples = append(points, l.at), append(tuples, flow.New(flow.Tuple, "", l.args...))
		}
		merged := m.Gather(points, tuples).Args
		if m.relay, r.running = nil, merged[0].Unboxed().Name; len(r.waiting) > 0 {
			m.relay = r
		}
		if result := legs[len(legs)-1].call(merged); m.At != nil {
			exits, results = append(exits, m.At), append(results, result)
		}
	}
	return m.Gather(exits, results)
}

func (m *Machine) passesOn(target *flow.Value) bool {
	if target = target.Unboxed(); target.Kind != flow.Closure {
		return false
	}
	fn := m.Program.Func(target.Name)
	return fn != nil && slices.ContainsFunc(fn.Plan().Handoffs, func(h program.Handoff) bool { return h.Last })
}

// await adds a call to a relay, once for each of its targets.
func (m *Machine) await(r *relay, l leg) {
	m.At = l.at
	targets := m.targetsOf(l.args[0])
	if len(targets) == 0 || len(targets) > m.MaxTargets() {
		r.waiting = append(r.waiting, l)
		return
	}
	for _, target := range targets {
		if m.At = l.at; len(targets) == 1 || m.Restrict(l.args[0], target) {
			r.waiting = append(r.waiting, leg{m.At, append([]*flow.Value{target}, l.args[1:]...), l.call})
		}
	}
}

// takeOutermost removes the calls of the target that was made last, since it can wrap only earlier ones.
func (r *relay) takeOutermost() (legs []leg) {
	last := slices.MaxFunc(r.waiting, func(a, b leg) int { return int(madeAt(a.args[0]) - madeAt(b.args[0])) })
	r.waiting = slices.DeleteFunc(r.waiting, func(l leg) bool {
		same := l.args[0] == last.args[0] && len(l.args) == len(last.args)
		if same {
			legs = append(legs, l)
		}
		return same
	})
	return legs
}

// madeAt returns when the last variable was made that a function has captured.
func madeAt(target *flow.Value) (when int64) {
	for _, captured := range target.Unboxed().Args {
		if captured != nil && captured.Kind == flow.Object {
			when = max(when, captured.Int)
		}
	}
	return when
}

// joinRelay lets a frame that a relay has started hand its last calls over to it.
func (f *Frame) joinRelay() {
	if r := f.m.relay; r != nil && r.running == f.Func.Name {
		f.relay, f.m.relay = r, nil
	} else if len(f.handoffs) < 2 {
		f.handoffs = nil
	}
}

// handOver gives the frame's last calls to its relay, unless it has something to do after them.
func (f *Frame) handOver() {
	if f.relay == nil || len(f.deferred) > 0 || len(f.needless) > 0 || slices.ContainsFunc(f.postponed, postponedCall.goesOn) {
		return
	}
	for _, t := range f.postponed {
		f.m.await(f.relay, leg{t.at, t.args, func(args []*flow.Value) *flow.Value {
			// The callee still counts as called from here.
			f.returned = false
			defer func() { f.returned = true }()
			return f.callWith(t.Instr, args)
		}})
	}
	f.postponed = nil
}
