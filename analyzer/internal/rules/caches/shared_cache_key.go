package caches

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/credentials"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

const sharedCacheKeyName = "shared-cache-key"

// SharedCacheKey reports that a result that depends on the principal is cached for all requests, under a key that
// leaves the principal out.
func SharedCacheKey() checker.Rule {
	return checker.Rule{
		Name: sharedCacheKeyName, Severity: finding.Error,
		Summary: "a result that depends on the principal is cached for all requests, under a key that leaves the principal out",
		Watch: func(p *checker.Pass) {
			for fill := range trace.Each[*trace.CacheFill](p.NewEvents()) {
				checkCacheKey(p, fill)
			}
		},
	}
}

func checkCacheKey(p *checker.Pass, fill *trace.CacheFill) {
	statements := slices.DeleteFunc(cachedStatements(p, fill), func(s *trace.Statement) bool { return !answersLookUp(p, fill, s) })
	if len(statements) == 0 {
		return
	}
	if p.At(fill); p.Prover.Holds(fill.Key, isOwnerColumn) {
		// The entry is filed under its own row's owner.
		return
	}
	p.At(fill.Read)
	key, known := readKey(p, fill.Read)
	if !known || reportKey(p, fill, statements, key, flow.True) || len(key.scopes) == 0 {
		return
	}
	// The principal may be in the key for some requests only, and the caller picks the request.
	for _, request := range callersChoices(p, fill.Read) {
		if p.At(fill.Read); !p.Prover.Assume(request, true) {
			continue
		}
		if narrower, _ := readKey(p, fill.Read); len(narrower.scopes) < len(key.scopes) && reportKey(p, fill, statements, narrower, request) {
			return
		}
	}
}

// answersLookUp reports whether an entry is stored under the key that was looked up. A statement that is given
// the principal may spell that key with the columns of its row.
func answersLookUp(p *checker.Pass, fill *trace.CacheFill, s *trace.Statement) bool {
	p.At(fill)
	probed := leaves(p, fill.Read.Key)
	personal := slices.ContainsFunc(s.Variants, func(v *statement.Variant) bool { return flow.NewList(v.Values...).Has&flow.FromPrincipal != 0 })
	return !slices.ContainsFunc(leaves(p, fill.Key), func(part *flow.Value) bool {
		if part.Has&(flow.FromCaller|flow.FromPrincipal|flow.FromRow) == 0 || slices.Contains(probed, part) {
			return false
		}
		c := statement.ColumnOfValue(part)
		return c == nil || c.Execution != s.Execution || !personal
	})
}

// callersChoices lists both outcomes of each test before a look-up that the caller alone decides.
func callersChoices(p *checker.Pass, read *trace.CacheRead) (conditions []*flow.Value) {
	for branch := range trace.Each[*trace.Branch](p.Events[:slices.Index(p.Events, trace.Event(read))]) {
		test := flow.Elementary(branch.Condition)
		if test.Has&(flow.FromCaller|flow.FromPrincipal|flow.FromRow) == flow.FromCaller && !slices.Contains(conditions, test) {
			conditions = append(conditions, test, flow.Negate(test))
		}
	}
	return conditions
}

// reportKey reports a key that is too wide for the requests that meet a condition, and says whether it is.
func reportKey(p *checker.Pass, fill *trace.CacheFill, statements []*trace.Statement, key cacheKey, request *flow.Value) bool {
	l := p.Prover
	for _, s := range statements {
		if l.IsCredentialLookup(s.Execution) {
			continue
		}
		for r := range statement.Reaches(s.Execution) {
			if p.At(fill); !l.Assume(request, true) || !l.Assume(s.Matched(), true) {
				break
			}
			if request != flow.True && (!l.Assume(l.Load(&s.Ran), true) || l.Within(r.Variant.Decisions, func() bool { return false })) {
				// These requests do not run this form of the statement.
				continue
			}
			if owner := ownerLeftOut(p, key, r); owner != "" && trustsHit(p, fill) {
				addCached(p, fill, r, checker.Diagnosis{
					Message: fmt.Sprintf("what is read from %s depends on the caller's %s, but is cached for every request under a key without it", r.Ref.Table.Name, owner),
					Advice:  fmt.Sprintf("Put the principal's %s in the key, or check a hit against the principal before using it.", owner),
				})
				return true
			}
		}
	}
	return false
}

func isOwnerColumn(v *flow.Value) bool {
	source, plain := statement.PlainSource(v)
	return plain && v.Has&flow.FromPrincipal == 0 && source.Ref.Table.NamesPerson(source.Column)
}

// cacheKey is what a key is made of.
type cacheKey struct {
	parts []*flow.Value
	// scopes are the parts that are the principal's at the look-up.
	scopes []*flow.Value
}

// readKey takes a key apart at the present point. It fails if some part may identify the caller in a way
// that cannot be seen.
func readKey(p *checker.Pass, read *trace.CacheRead) (key cacheKey, known bool) {
	key.parts = leaves(p, read.Key)
	for _, part := range key.parts {
		switch {
		case credentials.MayBe(part), part.Name == "" && part.Has == flow.FromUnknown, part.Kind != flow.Symbol:
			return key, false
		case !mayIdentify(part):
		case part.Has&flow.FromPrincipal != 0, part.Has&(flow.FromCaller|flow.FromRow) != 0 && p.Prover.Checked(part, authz.ToWrite):
			key.scopes = append(key.scopes, part)
		}
	}
	return key, true
}

// mayIdentify reports whether a value can tell one caller from another, as a version or a role cannot.
func mayIdentify(v *flow.Value) bool {
	if c := statement.ColumnOfValue(v); c != nil {
		source, plain := c.Plain()
		return plain && source.Ref.Table.Owned() && !conventions.Version.Matches(v.Name) && !conventions.Permission.Matches(v.Name)
	}
	return flow.LooksLikeID(v.Name) || !conventions.Permission.Matches(v.Name)
}

// leaves returns the unknowns that a value is computed from.
func leaves(p *checker.Pass, v *flow.Value) (leaves []*flow.Value) {
	p.Prover.Walk(v, flow.FromUnknown, func(v *flow.Value) bool {
		switch {
		case v.Kind == flow.Symbol && (v.Source != 0 || v.Has == flow.FromUnknown):
			leaves = append(leaves, v)
			return false
		case v.Kind == flow.Derived && len(v.Args) == 0 && !inertCall.MatchString(v.Name):
			leaves = append(leaves, v)
		}
		return p.IsOutput(v)
	})
	return leaves
}

var (
	inertCall = naming.New(`^(New\w*|Now)$`)
)

// ownerLeftOut names the owner that a reference's rows depend on and that the key lacks, if any.
func ownerLeftOut(p *checker.Pass, key cacheKey, r statement.Reach) string {
	l := p.Prover
	incidental := r.Ref.Access != confine.Read || len(r.Execution.Columns()) > 0 && len(r.Variant.Verdict().Refs) > 1
	if !r.Ref.Exposed && incidental || l.MayBeOperator() {
		return ""
	}
	if r.Ref.Access == confine.Insert {
		return newOwnerLeftOut(p, key, r)
	}
	if !l.Confined(r, authz.ToWrite) {
		return ""
	}
	if len(key.scopes) == 0 && authz.PerTenant(r.Execution.Conn) && !covers(p, key, r.Execution.Conn, 0) {
		return "tenant"
	}
	if !r.Ref.Table.Owned() {
		return ""
	}
	// A key with the tenant in it is still too wide for a person's own rows.
	perTenant := !slices.ContainsFunc(key.scopes, func(v *flow.Value) bool {
		return !conventions.Tenant.Matches(v.Name) && !conventions.Group.Matches(v.Name)
	})
	keyed := false
	for predicate := range statement.Predicates(r.Ref.Filter) {
		if predicate.Role == confine.Session && len(key.scopes) == 0 {
			return predicate.Column
		}
		if predicate.Param == confine.NoParam {
			continue
		}
		value := l.Resolve(r.Variant.Values[predicate.Param])
		if value.Has&(flow.FromPrincipal|flow.FromCaller|flow.FromRow) == 0 || !l.Checked(value, authz.ToWrite) {
			continue
		}
		personal := predicate.Ref == r.Ref && r.Ref.Table.NamesPerson(predicate.Column) && r.Ref.Exposed
		if keyed = true; !covers(p, key, value, 0) && (len(key.scopes) == 0 || perTenant && personal) {
			if predicate.Role == confine.Key && value.Has&flow.FromPrincipal == 0 {
				// The row's key is the principal's only by way of its owner.
				return checker.OwnerOf(r.Ref.Table)
			}
			return predicate.Column
		}
	}
	// The row was found by a key alone, and is the principal's by a check that only a miss makes.
	if len(key.scopes) == 0 && (keyed || slices.ContainsFunc(r.Execution.Columns(), authz.HasFacts)) && checkedOnMissAlone(p, r) {
		return checker.OwnerOf(r.Ref.Table)
	}
	return ""
}

// newOwnerLeftOut is ownerLeftOut for the row that an INSERT returns.
func newOwnerLeftOut(p *checker.Pass, key cacheKey, r statement.Reach) string {
	for _, store := range r.Ref.Stores {
		if len(key.scopes) > 0 || store.Param == confine.NoParam || !checker.IsPrimaryOwner(r.Ref, store.Column) {
			continue
		}
		if owner := p.Prover.Resolve(r.Variant.Values[store.Param]); owner.Has&flow.FromPrincipal != 0 && !covers(p, key, owner, 0) {
			return store.Column
		}
	}
	return ""
}

// checkedOnMissAlone reports whether some value that picks the rows is the caller's choice.
func checkedOnMissAlone(p *checker.Pass, r statement.Reach) bool {
	return slices.ContainsFunc(r.Variant.Values, func(v *flow.Value) bool { return p.Prover.Holds(v, checker.IsChosen) })
}

// covers reports whether a key determines a value: it holds the value, or what the value was looked up by.
func covers(p *checker.Pass, key cacheKey, v *flow.Value, depth int) bool {
	const maxDepth = 3
	return slices.ContainsFunc(leaves(p, v), func(leaf *flow.Value) bool {
		for whole := leaf; whole != nil; whole = whole.Parent() {
			if slices.Contains(key.parts, whole) {
				return true
			}
		}
		c := statement.ColumnOfValue(leaf)
		return c != nil && depth < maxDepth && len(c.Variants) > 0 && len(c.Variants[0].Values) > 0 &&
			!slices.ContainsFunc(c.Variants[0].Values, func(v *flow.Value) bool { return v.Has&flow.FromUnknown != 0 && !covers(p, key, v, depth+1) })
	})
}

// trustsHit reports whether a hit is used, and nothing after the look-up tests it or its key against
// the principal.
func trustsHit(p *checker.Pass, fill *trace.CacheFill) (used bool) {
	read, l := fill.Read, p.Prover
	events, hits := p.After(read), []*flow.Value{read.Hit}
	var loaded []*flow.Value
	for _, s := range cachedStatements(p, fill) {
		loaded = append(loaded, s.Columns()...)
	}
	if read.Hit == fill.Value {
		// A library that runs the loader itself gives a hit and a miss the same way out.
		events, hits = p.After(fill), loaded
	}
	isHit := func(v *flow.Value) bool { return slices.Contains(hits, v) }
	decision := isDecision(p, fill)
	for _, event := range events {
		if p.At(event); fill.Through != nil && !event.When().Site.IsWithin(fill.Through) {
			hits = append(loaded, read.Hit)
		}
		var tested *flow.Value
		switch e := event.(type) {
		case *trace.Response:
			used = used || p.Mentions(e.Value, flow.FromUnknown, isHit)
		case *trace.Branch:
			tested = e.Condition
			used = used || decision
		case *trace.Unfollowed:
			if conventions.Check.Matches(e.Name) {
				tested = flow.NewList(e.Args...)
			}
		case *trace.Statement:
			if len(e.Variants) > 0 && !slices.Contains(fill.Loaders, e) && !e.Variants[0].Writes() {
				tested = flow.NewList(e.Variants[0].Values...)
			}
		}
		if tested != nil && p.Mentions(tested, flow.FromUnknown, isHit) && (tested.Has&flow.FromPrincipal != 0 || l.Holds(tested, func(v *flow.Value) bool { return isChecked(p, v) })) {
			return false
		}
	}
	return used
}

func isChecked(p *checker.Pass, v *flow.Value) bool {
	return checker.IsChosen(v) && authz.HasFacts(v) && p.Prover.Checked(v, authz.ToRead) && !p.Prover.MayBeOperator()
}

// isDecision reports whether what is cached is a yes or a no, or a role, that a membership gave.
func isDecision(p *checker.Pass, fill *trace.CacheFill) bool {
	return slices.ContainsFunc(cachedStatements(p, fill), func(s *trace.Statement) bool {
		_, membership := membershipRead(s)
		return membership || fill.Value.Has&flow.FromRow == 0 || len(s.Variants) > 0 && s.Variants[0].Verdict().AlwaysRow
	})
}
