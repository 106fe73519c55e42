package queue

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// channelEnd is a send or a receive, by itself or as a case of a select.
type channelEnd struct {
	fn *program.Func
	in *ir.Instr
	// channel and value are places among the instruction's operands. Only a send has a value.
	channel, value int
	// element is the type of what passes, and variable the field or package variable that holds the channel, if any.
	element  *program.Type
	variable string
}

func (x *index) findChannelEnds(e *models.Env, fn *program.Func, in *ir.Instr) {
	add := func(ends *[]channelEnd, channel, value int) {
		end := channelEnd{fn: fn, in: in, channel: channel, value: value}
		end.element, end.variable = describeChannel(e, fn, in.Args[channel])
		// Signals carry no data.
		if t := end.element; t != nil && t.Kind != ir.Bool && !t.IsError() && t.Name != "time.Time" && (t.Kind != ir.Struct || t.Name != "" || len(t.Fields()) > 0) {
			*ends = append(*ends, end)
		}
	}
	switch {
	case in.Op == ir.Send:
		add(&x.sends, 0, 1)
	case in.Op == ir.Unary && in.Name == "<-":
		add(&x.receives, 0, 0)
	case in.Op == ir.Select:
		for i, direction := range in.Name {
			if direction == 'r' {
				add(&x.receives, i, 0)
			} else {
				add(&x.sends, i, len(in.Name)+strings.Count(in.Name[:i], "s"))
			}
		}
	}
}

func describeChannel(e *models.Env, fn *program.Func, operand ir.Operand) (element *program.Type, variable string) {
	in := e.Definition(fn, operand)
	if in == nil {
		if vars := slices.Concat(fn.Params, fn.FreeVars); operand >= 0 && int(operand) < len(vars) {
			return fn.Package.Type(vars[operand].Type).Elem, ""
		}
		return nil, ""
	}
	element = fn.Package.Type(in.Type).Elem
	if in.Op == ir.Copy {
		_, variable = describeChannel(e, fn, in.Args[0])
	} else if in.Op == ir.Load && in.Args[0] < 0 {
		variable = fn.Consts[^in.Args[0]].Text
	} else if field := fieldLoaded(e, fn, in); field != nil {
		variable = program.FieldName(fn.Package.Type(field.Of).Base(), field.Name)
	}
	return element, variable
}

// fieldLoaded returns the selection of the field that an instruction loads, or nil.
func fieldLoaded(e *models.Env, fn *program.Func, in *ir.Instr) *ir.Instr {
	if in != nil && in.Op == ir.Load {
		if address := e.Definition(fn, in.Args[0]); address != nil && address.Op == ir.FieldAddr {
			return address
		}
	}
	return nil
}

// mayMeet reports whether a receive can take what a send gives.
func (r channelEnd) mayMeet(send channelEnd) bool {
	return program.Identical(r.element, send.element) || r.element.Base().Kind == ir.TypeParam || send.element.Base().Kind == ir.TypeParam
}

// surelyMeets reports whether the source alone shows that it does: both use one variable, or either
// uses none and what passes is a struct of the program's.
func (r channelEnd) surelyMeets(send channelEnd) bool {
	if r.variable != "" && send.variable != "" {
		return r.variable == send.variable
	}
	return program.Identical(r.element, send.element) && len(r.element.Base().Fields()) > 0 && r.element.Base().Decl != nil
}

// goroutine is a function that a go statement has started, with its arguments.
type goroutine struct {
	fn    *program.Func
	value *flow.Value
	args  []*flow.Value
	// started is true on the paths through the statement.
	started *flow.Cell
}

// goroutines holds those of the wiring, or of a request.
type goroutines struct{ all []goroutine }

// Started is told of each go statement.
func Started(e *models.Env, at interp.Site) {
	in := at.Instr
	if e.Request != nil {
		if d := models.StateOf[deliveries](&e.Request.Families).current; d != nil && d.wasTakenWithin(at) {
			// What else the worker's starter does, such as starting the server, is not the request's doing, on any path.
			e.At, e.Cutoff = nil, e.Steps-1
			return
		}
	}
	if len(indexOf(e).receives) == 0 || in.Op == ir.Builtin || in.Op == ir.Invoke {
		return
	}
	g := goroutine{value: interp.FuncValue(in.Name), started: &flow.Cell{}}
	for i := range in.Args {
		g.args = append(g.args, at.Operand(i))
	}
	if in.Op == ir.CallValue {
		g.value, g.args = g.args[0], g.args[1:]
	}
	if g.fn = e.Program.Func(g.value.Name); g.fn == nil || g.value.Kind != flow.Closure {
		return
	}
	states := &e.Wiring.Families
	if e.Request != nil {
		states = &e.Request.Families
	}
	e.Store(g.started, flow.True)
	started := models.StateOf[goroutines](states)
	started.all = append(started.all, g)
}

// deliveries is the state of a request's channels.
type deliveries struct {
	// own are the channels that the request has made.
	own []*flow.Value
	// current is the job that a worker is being run for, if any.
	current *delivery
}

// delivery is one value on its way to a worker.
type delivery struct {
	send             channelEnd
	channel, payload *flow.Value
	// from is the count of events before the worker started, and to the count when it came back for more.
	from, to int
	taken    bool
	takenAt  interp.Site
	// replies are the states in which the worker has sent something back on a channel of the request's.
	replies []*flow.Point
}

// OnChannel is told of each operation on a channel during a request, and returns its result.
func OnChannel(e *models.Env, at interp.Site, result *flow.Value) *flow.Value {
	x, state := indexOf(e), models.StateOf[deliveries](&e.Request.Families)
	if at.Instr.Op == ir.MakeChan {
		state.own = append(state.own, result)
		return result
	}
	if d := state.current; d != nil {
		for _, r := range x.receives {
			if r.in == at.Instr && d.reaches(r, at.Operand(r.channel)) {
				d.takenAt = at
				return d.receive(e, r, result)
			}
		}
	}
	for _, send := range x.sends {
		if send.in != at.Instr {
			continue
		}
		channel := at.Operand(send.channel)
		if d := state.current; d != nil && d.taken && slices.Contains(state.own, channel) {
			d.replies = append(d.replies, e.At)
		} else if payload := at.Operand(send.value); !payload.IsConstant() {
			deliver(e, at, &delivery{send: send, channel: channel, payload: payload}, state)
		}
	}
	return result
}

func (d *delivery) wasTakenWithin(call interp.Site) bool {
	for site := range d.takenAt.Stack {
		if site == call {
			return true
		}
	}
	return false
}

func (d *delivery) reaches(r channelEnd, channel *flow.Value) bool {
	if interp.IsChannel(channel) && interp.IsChannel(d.channel) {
		return channel == d.channel
	}
	return r.surelyMeets(d.send)
}

// receive gives the worker the job. What it has done so far, and does once it is back here, is not the request's doing.
func (d *delivery) receive(e *models.Env, r channelEnd, result *flow.Value) *flow.Value {
	first := !d.taken
	if first {
		d.taken, e.Events = true, e.Events[:d.from]
	} else if d.to == 0 {
		d.to = len(e.Events)
	}
	switch {
	case !first && r.in.Op == ir.Select:
		// There is no other job, and nothing else that it waits for is known to come.
		e.At = nil
	case r.in.Op == ir.Select:
		members := slices.Clone(result.Args)
		members[0], members[1], members[2+strings.Count(r.in.Name[:r.channel], "r")] = flow.Int(int64(r.channel)), flow.True, d.payload
		return flow.New(flow.Tuple, "", members...)
	case r.in.CommaOk:
		return flow.New(flow.Tuple, "", d.payload, flow.Bool(first))
	}
	return d.payload
}

// deliver runs the first worker that takes the job: a goroutine that was seen to start, or else a
// function that the source shows to receive from the channel.
func deliver(e *models.Env, at interp.Site, d *delivery, state *deliveries) {
	outer := state.current
	defer func() { state.current = outer }()
	try := func(fn *program.Func, run func()) bool {
		state.current, d.from = d, len(e.Events)
		cutoff := e.Cutoff
		work(e, fn, run)
		e.Cutoff = cutoff
		if !d.taken {
			e.Events = e.Events[:d.from]
		} else if d.to != 0 {
			e.Events = e.Events[:d.to]
		}
		if len(d.replies) > 0 {
			e.Merge(d.replies)
		}
		return d.taken
	}
	receives := slices.DeleteFunc(slices.Clone(indexOf(e).receives), func(r channelEnd) bool {
		// A worker that cannot take the job would still be run through all its others.
		return !r.mayMeet(d.send) || !interp.IsChannel(d.channel) && !r.surelyMeets(d.send)
	})
	own := slices.Contains(state.own, d.channel)
	started := models.StateOf[goroutines](&e.Request.Families).all
	if !own {
		started = models.StateOf[goroutines](&e.Wiring.Families).all
	}
	for _, g := range started {
		listens := slices.ContainsFunc(receives, func(r channelEnd) bool { return leadsTo(g.fn, r.fn, 0) })
		if listens && e.Truth(e.Load(g.started)) != flow.No && !isRunning(at, g.fn) && try(g.fn, func() { e.Apply(at, g.value, g.args...) }) {
			return
		}
	}
	for _, r := range receives {
		if !own && r.surelyMeets(d.send) && !isRunning(at, r.fn) && try(r.fn, func() { start(e, at, r.fn, holderOf(e, at, d.send)) }) {
			return
		}
	}
}

func isRunning(at interp.Site, fn *program.Func) bool {
	for site := range at.Stack {
		if site.Frame.Func == fn {
			return true
		}
	}
	return false
}

const maxStarterDepth = 2

// leadsTo reports whether a goroutine's function is another, or calls it in a few steps.
func leadsTo(from, to *program.Func, depth int) bool {
	return from == to || depth < maxStarterDepth && slices.ContainsFunc(to.Callers, func(caller *program.Func) bool { return leadsTo(from, caller, depth+1) })
}

// holderOf gives a worker the object from whose field the sender took the channel.
func holderOf(e *models.Env, at interp.Site, send channelEnd) func(*program.Type) *flow.Value {
	field := fieldLoaded(e, send.fn, e.Definition(send.fn, send.in.Args[send.channel]))
	return func(t *program.Type) *flow.Value {
		if field == nil || t.Kind != ir.Pointer || !t.Is(send.fn.Package.Type(field.Of).Base().Name) {
			return nil
		}
		if address := at.Frame.Register(field); address != nil && address.Kind == flow.Pointer {
			return address.Args[0]
		}
		return nil
	}
}
