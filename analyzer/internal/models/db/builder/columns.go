package builder

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// withChosenOwner adds the owner column to a write whose columns the caller names, since the caller
// can name that one. A name that the program has looked at in any way is taken to have been vetted.
func withChosenOwner(e *models.Env, site interp.Site, chain *flow.Value) *flow.Value {
	if !e.InRequest() || chain.Has&flow.FromCaller == 0 {
		return chain
	}
	for _, link := range Links(e, chain, SetSlot) {
		piece := link.Args[1]
		if _, ok := piece.Model.(Assignments); !ok || piece.Name == "" || Latest(e, chain, ColumnSlot) != flow.Zero {
			continue
		}
		owner := ownerColumn(e, chain)
		isOwner := func(name string) bool { return naming.Fold(name) == naming.Fold(owner) }
		if owner == "" || slices.ContainsFunc(NamesIn(e, chain, OmitSlot), isOwner) {
			break
		}
		names := unconverted(e.Resolve(piece.Args[0]))
		switch {
		case piece.Name == namedColumn && IsCallersText(e, names):
			return Chained(chain, SetSlot, Assign(flow.Text(owner), piece.Args[1]))
		case piece.Name == mappedColumns && isUnexaminedMap(e, names, isOwner) && !mayDeleteKeys(e, site):
			return Chained(chain, SetSlot, Assign(flow.Text(owner), flow.Part(models.BaseOf(names), owner)))
		}
	}
	return chain
}

// ownerColumn returns the primary owner column of a chain's table, unless that is its key.
func ownerColumn(e *models.Env, chain *flow.Value) string {
	name := e.TextOr(Latest(e, chain, TableSlot), "")
	if model := ModelBean(e, chain); name == "" && model.Entity != nil {
		name = model.TableKey()
	}
	space, name, qualified := strings.Cut(name, ".")
	if !qualified {
		space, name = "", space
	}
	if t := e.Reader.Schema.Lookup(space, name); t != nil && len(t.Owners) > 0 && !slices.Equal(t.PrimaryKey, t.Owners[:1]) {
		return t.Owners[0]
	}
	return ""
}

func unconverted(text *flow.Value) *flow.Value {
	for text.Kind == flow.Boxed || text.Kind == flow.Converted && len(text.Args) == 1 {
		text = text.Args[0]
	}
	return text
}

// IsCallersText reports whether a string is as the caller wrote it, and the request has not vetted it.
func IsCallersText(e *models.Env, text *flow.Value) bool {
	text = e.Resolve(text)
	return isUnexamined(e, text, func(v *flow.Value) bool { return v == text }) && !wasParsedAsNumber(text)
}

// wasParsedAsNumber reports whether strconv has been given a string, whose error does not lead back to it.
func wasParsedAsNumber(text *flow.Value) bool {
	// The names are those under which models.Remembered keeps a call with its constant arguments.
	calls := []string{"strconv.Atoi"}
	for _, bits := range []string{"0", "16", "32", "64"} {
		calls = append(calls, "strconv.ParseInt,10,"+bits, "strconv.ParseUint,10,"+bits)
	}
	return slices.ContainsFunc(calls, func(call string) bool { return text.Recall(call, nil) != nil })
}

// isUnexamined reports whether a value is the caller's, and the request has made no test or unfollowed
// call that involves what vets it.
func isUnexamined(e *models.Env, v *flow.Value, vets func(*flow.Value) bool) bool {
	if v.Kind != flow.Symbol || v.Source != flow.FromCaller {
		return false
	}
	examined := false
	for _, event := range e.Events {
		var asked *flow.Value
		switch event := event.(type) {
		case *trace.Branch:
			asked = event.Condition
		case *trace.Unfollowed:
			asked = flow.NewList(event.Args...)
		default:
			continue
		}
		// A test for emptiness says nothing of a name.
		if asked == v || asked.Kind == flow.Not && asked.Args[0] == v {
			continue
		}
		e.Walk(asked, flow.FromCaller, func(part *flow.Value) bool {
			examined = examined || vets(part)
			return !examined && part.Kind != flow.Symbol && part.Kind != flow.Length
		})
	}
	return !examined
}

// isUnexaminedMap is isUnexamined for the keys of a map, whose entry for the owner must not be set either.
func isUnexaminedMap(e *models.Env, m *flow.Value, isOwner func(string) bool) bool {
	for ; m.Kind == flow.Record; m = m.Args[0] {
		if isOwner(m.Name) {
			return false
		}
	}
	entries := e.Entries(m)
	return len(entries) == 1 && isUnexamined(e, m, func(v *flow.Value) bool {
		return v == m || v == entries[0].Key || v.Parent() == m && isOwner(v.Name)
	})
}

// mayDeleteKeys reports whether a function on the way to a site, or one that it calls, deletes from a
// map of values. The interpreter does not follow that.
func mayDeleteKeys(e *models.Env, site interp.Site) bool {
	deleters := e.Program.Containing(func(fn *program.Func, in *ir.Instr) bool {
		return in.Op == ir.Builtin && in.Name == "delete" && models.IsAny(fn.Package.Type(in.Of).Underlying().Elem)
	})
	for outer := range site.Stack {
		if slices.ContainsFunc(deleters, func(fn *program.Func) bool {
			return fn == outer.Frame.Func || !fn.IsClosure() && slices.Contains(fn.Callers, outer.Frame.Func)
		}) {
			return true
		}
	}
	return false
}
