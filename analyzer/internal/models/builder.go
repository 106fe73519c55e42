package models

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// A query builder is an immutable chain of values, each of which adds one piece to a slot of the
// statement. A call that only some paths make becomes a Choice between chains. The chain is turned
// into SQL text only when it runs, so the rules never see a builder.

// slot is the part of a statement that a piece belongs to. A piece is text unless noted.
type slot uint8

const (
	verbSlot slot = iota
	prefixSlot
	columnSlot
	tableSlot
	aliasSlot
	// usingSlot holds the other tables of an UPDATE or DELETE.
	usingSlot
	joinSlot
	// relationSlot names a field of the model to join on.
	relationSlot
	whereSlot
	// orSlot is an alternative to the conditions beside it, and orAllSlot to all those before it.
	orSlot
	orAllSlot
	// orLateSlot is orSlot, but swaps with the first plain condition rather than lead.
	orLateSlot
	// deferSlot is True before the conditions that come after all others, and Zero after them.
	deferSlot
	groupSlot
	havingSlot
	orderSlot
	limitSlot
	// setSlot holds assignments, or the text of one.
	setSlot
	rowSlot
	// sourceSlot is the query that an INSERT takes its rows from.
	sourceSlot
	conflictSlot
	suffixSlot
	returningSlot
	// rawSlot is a whole statement, which overrides every other piece.
	rawSlot
	// guardSlot says that a write with no condition is refused.
	guardSlot
	// The rest are not text: a connection, a mapped struct, and what only one library reads.
	connSlot
	modelSlot
	omitSlot
	// defaultSlot holds the assignments of a row that is made if none is found, and forcedSlot those
	// that are made either way.
	defaultSlot
	forcedSlot
	optionSlot
	slotCount
)

// chainLink is the Model of a builder. Its contents are the builder before it and one piece.
type chainLink struct {
	slot slot
	// site is set where the piece is a whole statement.
	site interp.Site
}

func (chainLink) IsModel() {}

// linkWeight makes a longer chain count as longer text, whatever its pieces are.
var linkWeight = flow.Text(" ")

func chained(chain *flow.Value, s slot, piece *flow.Value) *flow.Value {
	return flow.Modelled(chainLink{slot: s}, chain, piece, linkWeight)
}

// without returns a chain that has forgotten the pieces of a slot.
func without(chain *flow.Value, s slot) *flow.Value { return chained(chain, s, reset) }

// reset is the piece that empties its slot.
var reset = flow.Text("(reset)")

func withVerb(chain *flow.Value, verb string) *flow.Value {
	return chained(chain, verbSlot, flow.Text(verb))
}

func withRaw(chain *flow.Value, site interp.Site, text *flow.Value) *flow.Value {
	return flow.Modelled(chainLink{rawSlot, site}, chain, text, linkWeight)
}

func chainOn(conn *flow.Value) *flow.Value { return chained(flow.Zero, connSlot, conn) }

// links returns the links of a slot that a chain has on any path, the latest first.
func (e *Env) links(chain *flow.Value, s slot) []*flow.Value {
	var found []*flow.Value
	seen := map[*flow.Value]bool{}
	for queue := []*flow.Value{chain}; len(queue) > 0; queue = queue[1:] {
		for _, v := range e.Alternatives(queue[0]) {
			if l, ok := v.Model.(chainLink); ok && !seen[v] {
				seen[v], queue = true, append(queue, v.Args[0])
				if l.slot == s {
					found = append(found, v)
				}
			}
		}
	}
	return found
}

// latest returns the last piece in a slot, or Zero.
func (e *Env) latest(chain *flow.Value, s slot) *flow.Value {
	if found := e.links(chain, s); len(found) > 0 && found[0].Args[1] != reset {
		return found[0].Args[1]
	}
	return flow.Zero
}

// hasOption reports whether a chain may have been given the named option.
func (e *Env) hasOption(chain *flow.Value, name string) bool {
	return slices.ContainsFunc(e.links(chain, optionSlot), func(l *flow.Value) bool { return l.Args[1].Name == name })
}

// runChain executes the statement that a chain stands for.
func (e *Env) runChain(site interp.Site, chain *flow.Value) *statement.Execution {
	request := statement.Request{Site: site, Conn: e.latest(chain, connSlot), Text: chainText(e.withChosenOwner(site, chain))}
	if raw := e.links(chain, rawSlot); len(raw) == 1 {
		request.Prepared = raw[0].Model.(chainLink).site
	}
	return e.execute(request)
}

// failure is the error of a call for which no matching row is no fault.
func failure(run *statement.Execution) *flow.Value {
	return run.By(flow.Zero, flow.Zero, driverError())
}

// chainField is where a builder that changes in place keeps its chain. It names that object too.
const chainField = "(query)"

func (e *Env) newHolder(chain *flow.Value) *flow.Value {
	return e.NewObject(chainField, flow.With(flow.Zero, chainField, chain))
}

func isHolder(v *flow.Value) bool { return v.Kind == flow.Object && v.Name == chainField }

func heldChain(s *flow.State, holder *flow.Value) *flow.Value {
	return s.Read(flow.Address(holder, chainField))
}

func (e *Env) hold(holder, chain *flow.Value) *flow.Value {
	e.Write(flow.Address(holder, chainField), chain)
	return holder
}

// builderConnection returns the connection of a receiver that is one, or that is a builder.
func (e *Env) builderConnection(c *interp.Call) *flow.Value {
	if receiver := e.Resolve(c.Arg(0)); isHolder(receiver) {
		return e.latest(heldChain(e.State, receiver), connSlot)
	}
	return e.connection(c)
}

// callBack runs code of the program's on a builder's behalf. If that never returns, as far as can be
// seen, the path goes on without it and the result is not known.
func (e *Env) callBack(run func() *flow.Value) *flow.Value {
	start := e.At
	if result := run(); e.At != nil {
		return result
	}
	e.At = start
	return flow.Unknown()
}

func (e *Env) applied(site interp.Site, fn *flow.Value, args ...*flow.Value) *flow.Value {
	return e.callBack(func() *flow.Value { return e.Apply(site, fn, args...) })
}

func (e *Env) invoked(site interp.Site, receiver *flow.Value, method string, args ...*flow.Value) *flow.Value {
	return e.callBack(func() *flow.Value { return e.Invoke(site, receiver, method, args...) })
}

// applyScopes lets each function of a list change a held chain. One that is not known may add any condition.
func (e *Env) applyScopes(scopes, holder *flow.Value, apply func(scope *flow.Value) *flow.Value) {
	for _, scope := range e.elements(scopes) {
		before := heldChain(e.State, holder)
		after := chained(before, whereSlot, scope)
		if slices.ContainsFunc(e.Alternatives(scope), func(v *flow.Value) bool { return v.Kind == flow.Closure }) {
			after = apply(scope)
		}
		e.hold(holder, wherePresent(scope, after, before, 0))
	}
}

// wherePresent returns one value on the paths where a list has an element, and another on the rest.
func wherePresent(element, present, absent *flow.Value, depth int) *flow.Value {
	const maxDepth = 6
	switch {
	case element == nil:
		return absent
	case element.Kind != flow.Choice || depth > maxDepth:
		return present
	}
	arms := make([]*flow.Value, len(element.Args))
	for i, alt := range element.Args {
		arms[i] = wherePresent(alt, present, absent, depth+1)
	}
	return element.Join.Choose(arms...)
}

// chainStep is what one method of a builder does to its chain.
type chainStep func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value

func unchanged(_ *Env, _ *interp.Call, chain *flow.Value) *flow.Value { return chain }

// adds makes the step of a method that takes a fragment and its arguments.
func adds(s slot, before string) chainStep {
	return func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
		return chained(chain, s, flow.Joined(flow.Text(before), e.fragment(c.Arg(1), c.Arg(2))))
	}
}

// lists makes the step of a method that takes names.
func lists(s slot) chainStep {
	return func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
		return chained(chain, s, e.commaList(c.Arg(1)))
	}
}

func (e *Env) commaList(names *flow.Value) *flow.Value { return e.joinedList(names, ", ") }

func (e *Env) joinedList(texts *flow.Value, separator string) *flow.Value {
	return flow.Formatted("Join", join, e.Current(texts), flow.Text(separator))
}

// cosmetic makes the step of a method that cannot change whose rows are reached. Its piece is kept
// only if it is constant, so that it never makes a statement unreadable.
func cosmetic(s slot) chainStep {
	return func(e *Env, c *interp.Call, chain *flow.Value) *flow.Value {
		piece := e.Resolve(c.Arg(1))
		if c.ArgType(1).IsList() {
			piece = e.commaList(piece)
		}
		if piece.Has&flow.FromUnknown != 0 || piece.Int < 0 || len(c.Args) > 2 && e.Truth(c.Arg(2)) != flow.No {
			return chain
		}
		return chained(chain, s, piece.Unboxed())
	}
}

// remembersName is the step of a method that is only remembered by its name.
func remembersName(_ *Env, c *interp.Call, chain *flow.Value) *flow.Value {
	return chained(chain, optionSlot, flow.Text(c.Method))
}

// fromCallers reports whether a value is an argument that the callers of a function, which is being
// run by itself, would have supplied.
func (e *Env) fromCallers(site interp.Site, v *flow.Value) bool {
	if e.InRequest() || v.Kind != flow.Symbol {
		return false
	}
	var root *interp.Frame
	for outer := range site.Stack {
		root = outer.Frame
	}
	return root != nil && !root.Func.IsClosure() && len(root.Func.Callers) > 0 && slices.Contains(root.Args(), v)
}
