// Package builder is what the models of query builders and ORMs share: a chain of pieces that becomes SQL.
package builder

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// A query builder is an immutable chain of values, each of which adds one piece to a slot of the
// statement. A call that only some paths make becomes a Choice between chains. The chain is turned
// into SQL text only when it runs, so the rules never see a builder.

// Slot is the part of a statement that a piece belongs to. A piece is text unless its slot says otherwise.
type Slot uint8

const (
	VerbSlot Slot = iota
	PrefixSlot
	ColumnSlot
	TableSlot
	AliasSlot
	// UsingSlot holds the other tables of an UPDATE or DELETE.
	UsingSlot
	JoinSlot
	// RelationSlot names a field of the model to join on.
	RelationSlot
	WhereSlot
	// OrSlot is an alternative to the conditions beside it, and OrAllSlot to all those before it.
	OrSlot
	OrAllSlot
	// OrLateSlot is OrSlot, but swaps with the first plain condition rather than lead.
	OrLateSlot
	// DeferSlot is True before the conditions that come after all others, and Zero after them.
	DeferSlot
	// KeySlot is a condition that holds beside all the others, whatever alternatives they have.
	KeySlot
	GroupSlot
	HavingSlot
	OrderSlot
	LimitSlot
	// SetSlot holds assignments, or the text of one.
	SetSlot
	// OverrideSlot holds assignments that win over those of SetSlot, even later ones.
	OverrideSlot
	RowSlot
	// SourceSlot is the query that an INSERT takes its rows from.
	SourceSlot
	ConflictSlot
	SuffixSlot
	ReturningSlot
	// rawSlot is a whole statement, which overrides every other piece.
	rawSlot
	// GuardSlot says that a write with no condition is refused.
	GuardSlot
	// The rest are not text: a connection, a mapped struct, and what only one library reads.
	ConnSlot
	ContextSlot
	ModelSlot
	OmitSlot
	// DefaultSlot holds the assignments of a row that is made if none is found, and ForcedSlot those
	// that are made either way.
	DefaultSlot
	ForcedSlot
	OptionSlot
	slotCount
)

// chainLink is the Model of a builder. Its contents are the builder before it and one piece.
type chainLink struct {
	slot Slot
	// site is set where the piece is a whole statement.
	site interp.Site
}

func (chainLink) IsModel() {}

// linkWeight makes a longer chain count as longer text, whatever its pieces are.
var linkWeight = flow.Text(" ")

func Chained(chain *flow.Value, s Slot, piece *flow.Value) *flow.Value {
	return flow.Modelled(chainLink{slot: s}, chain, piece, linkWeight)
}

// Without returns a chain that has forgotten the pieces of a slot.
func Without(chain *flow.Value, s Slot) *flow.Value { return Chained(chain, s, reset) }

// reset is the piece that empties its slot.
var reset = flow.Text("(reset)")

func WithVerb(chain *flow.Value, verb string) *flow.Value {
	return Chained(chain, VerbSlot, flow.Text(verb))
}

func WithRaw(chain *flow.Value, site interp.Site, text *flow.Value) *flow.Value {
	return flow.Modelled(chainLink{rawSlot, site}, chain, text, linkWeight)
}

func ChainOn(conn *flow.Value) *flow.Value { return Chained(flow.Zero, ConnSlot, conn) }

// Links returns the links of a slot that a chain has on any path, the latest first.
func Links(e *models.Env, chain *flow.Value, s Slot) []*flow.Value {
	var found []*flow.Value
	seen := map[*flow.Value]bool{}
	for queue := []*flow.Value{chain}; len(queue) > 0; queue = queue[1:] {
		for _, v := range e.NewAlternatives(queue[0], seen) {
			if l, ok := v.Model.(chainLink); ok {
				queue = append(queue, v.Args[0])
				if l.slot == s {
					found = append(found, v)
				}
			}
		}
	}
	return found
}

// Latest returns the last piece in a slot, or Zero.
func Latest(e *models.Env, chain *flow.Value, s Slot) *flow.Value {
	if found := Links(e, chain, s); len(found) > 0 && found[0].Args[1] != reset {
		return found[0].Args[1]
	}
	return flow.Zero
}

// HasOption reports whether a chain may have been given the named option.
func HasOption(e *models.Env, chain *flow.Value, name string) bool {
	return slices.ContainsFunc(Links(e, chain, OptionSlot), func(l *flow.Value) bool { return l.Args[1].Name == name })
}

// RunChain executes the statement that a chain stands for.
func RunChain(e *models.Env, site interp.Site, chain *flow.Value) *statement.Execution {
	request := statement.Request{Site: site, Conn: Latest(e, chain, ConnSlot), Text: ChainText(withChosenOwner(e, site, chain))}
	if raw := Links(e, chain, rawSlot); len(raw) == 1 {
		request.Prepared = raw[0].Model.(chainLink).site
	}
	return e.Execute(request)
}

// ChainField is where a builder that changes in place keeps its chain. It names that object too.
const ChainField = "(query)"

func NewHolder(e *models.Env, chain *flow.Value) *flow.Value {
	return e.NewObject(ChainField, flow.With(flow.Zero, ChainField, chain))
}

func IsHolder(v *flow.Value) bool { return v.Kind == flow.Object && v.Name == ChainField }

// IsQuery reports whether a value is a builder, of the kind that changes in place or of the other.
func IsQuery(v *flow.Value) bool {
	v = models.BaseOf(v).Unboxed()
	_, linked := v.Model.(chainLink)
	return linked || IsHolder(v)
}

func HeldChain(s *flow.State, holder *flow.Value) *flow.Value {
	return s.Read(flow.Address(holder, ChainField))
}

func Hold(e *models.Env, holder, chain *flow.Value) *flow.Value {
	e.Write(flow.Address(holder, ChainField), chain)
	return holder
}

// BuilderConnection returns the connection of a receiver that is one, or that is a builder.
func BuilderConnection(e *models.Env, c *interp.Call) *flow.Value {
	if receiver := e.Resolve(c.Arg(0)); IsHolder(receiver) {
		return Latest(e, HeldChain(e.State, receiver), ConnSlot)
	}
	return e.Connection(c)
}

// ApplyScopes lets each function of a list change a held chain. One that is not known may add any condition.
func ApplyScopes(e *models.Env, scopes, holder *flow.Value, apply func(scope *flow.Value) *flow.Value) {
	for _, scope := range e.AllElements(scopes) {
		before := HeldChain(e.State, holder)
		after := Chained(before, WhereSlot, scope)
		if slices.ContainsFunc(e.Alternatives(scope), func(v *flow.Value) bool { return v.Kind == flow.Closure }) {
			after = apply(scope)
		}
		Hold(e, holder, wherePresent(scope, after, before, 0))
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

// ChainStep is what one method of a builder does to its chain.
type ChainStep func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value

func Unchanged(_ *models.Env, _ *interp.Call, chain *flow.Value) *flow.Value { return chain }

// Adds makes the step of a method that takes a fragment and its arguments.
func Adds(s Slot, before string) ChainStep {
	return func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
		return Chained(chain, s, flow.Joined(flow.Text(before), Fragment(e, c.Arg(1), c.Arg(2))))
	}
}

// Lists makes the step of a method that takes names.
func Lists(s Slot) ChainStep {
	return func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
		return Chained(chain, s, CommaList(e, c.Arg(1)))
	}
}

func CommaList(e *models.Env, names *flow.Value) *flow.Value { return JoinedList(e, names, ", ") }

func JoinedList(e *models.Env, texts *flow.Value, separator string) *flow.Value {
	return flow.Formatted("Join", models.JoinText, e.Current(texts), flow.Text(separator))
}

// Cosmetic makes the step of a method that cannot change whose rows are reached. Its piece is kept
// only if it is constant, so that it never makes a statement unreadable.
func Cosmetic(s Slot) ChainStep {
	return func(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
		piece := e.Resolve(c.Arg(1))
		if c.ArgType(1).IsList() {
			piece = CommaList(e, piece)
		}
		if piece.Has&flow.FromUnknown != 0 || piece.Int < 0 || len(c.Args) > 2 && e.Truth(c.Arg(2)) != flow.No {
			return chain
		}
		return Chained(chain, s, piece.Unboxed())
	}
}

// keepsText names the functions whose result is still SQL if their argument is.
var keepsText = []string{"Sprintf", "Sprint", "ToLower", "ToUpper", "TrimSpace", "TrimPrefix", "TrimSuffix"}

// OrdersBySQL is the step of a method that writes its text into ORDER BY as it is, so that text from
// the caller stays in the statement.
func OrdersBySQL(e *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	texts := []*flow.Value{c.Arg(1)}
	if c.ArgType(1).IsList() {
		texts = slices.Clone(e.AllElements(c.Arg(1)))
	}
	for ; len(texts) > 0; texts = texts[1:] {
		switch text := texts[0]; {
		case text == nil || text.Has&flow.FromCaller == 0:
		case text.Kind == flow.Converted && slices.Contains(keepsText, text.Name), text.Kind == flow.Concat, text.Kind == flow.Boxed && text.Type.Kind == ir.String:
			texts = append(texts, text.Args...)
		case text.Kind == flow.Choice:
			texts = append(texts, e.Alternatives(text)...)
		case text.Kind == flow.Converted && text.Name == "Join":
			texts = append(texts, e.AllElements(text.Args[0])...)
		case IsCallersText(e, text):
			e.Attach(text, statement.WrittenAt(c.Site))
			return Chained(chain, OrderSlot, text)
		}
	}
	return Cosmetic(OrderSlot)(e, c, chain)
}

// RemembersName is the step of a method that is only remembered by its name.
func RemembersName(_ *models.Env, c *interp.Call, chain *flow.Value) *flow.Value {
	return Chained(chain, OptionSlot, flow.Text(c.Method))
}
