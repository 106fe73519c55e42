// Package trace holds what happened while an entry point or a function ran. Rules read it.
package trace

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Trace is one run. Its events keep their states, so a rule can ask about any moment.
type Trace struct {
	// Entry is the route or tool that ran, or nil if a function ran by itself.
	Entry *Entry
	// Root is the function that ran by itself.
	Root *program.Func
	// Events is in the order of execution. Those before Fresh belong to middleware that an earlier
	// trace has already shown.
	Events []Event
	Fresh  int
	// Arguments are those of Root. PassedOn says that its callers are run too.
	Arguments []*flow.Value
	PassedOn  bool
	// Result is what the function or handler returned at End. End is nil if it never returns.
	Result *flow.Value
	End    *flow.Point
	// Start is where the request began. Objects that predate it are shared between requests.
	Start *flow.Point
}

// Entry is a route or a tool.
type Entry struct {
	// Label is the route's pattern or the tool's name, as in "DELETE /docs/{id}" or "tool search".
	Label string
	// Handlers are the functions that the registration names, outermost first.
	Handlers []*program.Func
	// Registration is the call that registers it.
	Registration interp.Site
	// Unregistered says that the handler was found by its signature alone.
	Unregistered bool
	// Backend says that it is also a method which a library calls, on a receiver that is not known.
	Backend bool
	// Tool is set for an entry point that a model calls.
	Tool *Tool
	// MaybeExempt says that middleware tests the request's path, with an outcome that the route does not decide.
	MaybeExempt bool
	// Own is the index of the first event after the middleware.
	Own int
}

// Tool describes a tool's registration.
type Tool struct {
	ReadOnly bool
	// Server tells apart the servers of one program.
	Server int
	// HintTests are the tests of annotations that the wiring made just before it registered the tool.
	HintTests []*Branch
}

// Event is one of the event types of this package.
type Event interface{ When() Moment }

// Moment is a place in the program and the state there.
type Moment struct {
	At   *flow.Point
	Site interp.Site
}

// When implements Event.
func (m Moment) When() Moment { return m }

// Statement is a call of the database.
type Statement struct {
	Moment
	*statement.Execution
	// OnlyPrepared says that the statement was not run.
	OnlyPrepared bool
}

// Response is a value that leaves the process.
type Response struct {
	Moment
	Value *flow.Value
	To    Destination
}

// Handover is a value that is given to unknown code, which may send it out of the process.
type Handover struct {
	Response
	// LeftOut says that the code is the program's own, and was not run in order to bound the work.
	LeftOut bool
}

// Branch is a test of something that the caller, the principal or a tool's annotation decides.
type Branch struct {
	Moment
	Condition *flow.Value
}

// Commit ends a transaction.
type Commit struct{ Moment }

// Unfollowed is a call that may have an effect, and whose body was not interpreted.
type Unfollowed struct {
	Moment
	Name string
	Args []*flow.Value
	// Unresolved says that no body was found, rather than that it was passed over.
	Unresolved bool
	// Remote says that the call takes a context, as one that leaves the process does.
	Remote bool
}

// ContextValue is a value that is put in the request's context in place of an earlier one.
type ContextValue struct {
	Moment
	Old, New *flow.Value
}

// Privileged is the use of a function or connection that a directive marks as cross-tenant.
type Privileged struct {
	Moment
	Name string
}

// Each iterates over the events of one type.
func Each[E Event](events []Event) func(yield func(E) bool) {
	return func(yield func(E) bool) {
		for _, event := range events {
			if e, ok := event.(E); ok && !yield(e) {
				return
			}
		}
	}
}

// DriverError is the Name of an error that comes from the database, other than "no rows".
const DriverError = "driver error"

// Unreached is a route's handler that no path through its middleware has called.
type Unreached struct {
	Moment
	Handler *program.Func
}

// CutOff is a call that may reach SQL, and that the budget did not allow.
type CutOff struct {
	Moment
	// Inputs lists the values that are lost from sight: the arguments that the callee has not already run
	// with, or the result of a callee that was run by itself.
	Inputs *flow.Value
	// Callees are the functions whose statements go unjudged, unless some other way leads to them.
	Callees []*program.Func
	// CalleesKnown is false where there may be others.
	CalleesKnown bool
}
