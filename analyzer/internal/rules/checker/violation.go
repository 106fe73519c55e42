package checker

import (
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/directive"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Violation is a way by which an entry point reaches another tenant's rows.
type Violation struct {
	// Reach is where it happens: the write, or the read whose result is used.
	authz.Reach
	// Cause is the first step that went wrong.
	Cause *authz.Blame
	// Store is set if the rows are the caller's own, and the fault is in a value that is written.
	Store *confine.Store
	// use is the moment at which the harm is done.
	use trace.Moment
	// Connection says that the caller chose the database.
	Connection bool
	// Sent says that the harm is a response, and not a write.
	Sent bool
	// Bypass is a test of the principal that lets some callers past a check that others pass.
	Bypass *flow.Value
}

// Chosen describes the caller's value.
func (c *Violation) Chosen() string { return authz.Describe(c.Cause.Chosen) }

// reportViolations gives each fault of the entry point to the first rule that names it.
func (p *Pass) reportViolations() {
	violations := slices.DeleteFunc(slices.Concat(p.connectionViolations(), p.writeViolations(), p.readViolations()), p.leftToRowSecurity)
	type fault struct {
		chosen *flow.Value
		sql    *statement.Parsed
	}
	reported := map[fault]bool{}
	p.each(func(rule *Rule) {
		for _, c := range violations {
			f := fault{chosen: c.Cause.Chosen}
			if f.chosen == nil {
				f.sql = c.Cause.Variant.Parsed
			}
			if rule.Names == nil || reported[f] || c.Connection && rule.Name != PrincipalFromArgsName {
				continue
			}
			p.Prover.At = c.use.At
			if d := rule.Names(p, c); d != nil {
				// A directive on one statement does not cover another that the same value reaches.
				added := p.addViolation(c, *d)
				reported[f] = added == nil || !slices.ContainsFunc(added.Directives, func(d *directive.Directive) bool { return d.Hides(rule.Name) })
				c.Cause, c.Store = &authz.Blame{}, nil
			}
		}
		violations = slices.DeleteFunc(violations, func(c *Violation) bool { return *c.Cause == authz.Blame{} })
	})
}

func (p *Pass) addViolation(c *Violation, d Diagnosis) *Report {
	added := p.AddPath(c.Execution.Site, c.Ref.Table.Name+" "+d.Message, "runs the statement", d)
	if added == nil {
		return nil
	}
	p.Attach(added, c.Reach)
	added.openTable = p.openTable(c)
	added.Claim = p.pathClaim(c)
	added.suspects = p.unrecognisedChecks(c)
	if c.Store == nil && (c.Cause.Predicate == nil || c.Cause.Predicate.Role != confine.Owner) {
		Correct(added, c.Reach)
	}
	if first := c.Cause.Execution; first != nil && first != c.Execution {
		at := first.Supplier.Place()
		added.Path = append(added.Path, finding.Step{Place: at, Note: fmt.Sprintf("the row of %s was loaded here, unconfined", c.Cause.Ref.Table.Name)})
		for _, site := range Chain(first.Site, p.HandlerFrame(first.Site)) {
			added.Directives = append(added.Directives, p.Directives.Covering(directive.Ignore, site.Place())...)
		}
	}
	if use := c.use.Site; use.Frame != nil && use != c.Execution.Site {
		sites := Chain(use, p.HandlerFrame(use))
		p.AddSteps(added, sites[:1], "the result is used here")
	}
	return added
}

// connectionViolations finds a tenant's own database that a signed-in caller picks, unchecked.
func (p *Pass) connectionViolations() []*Violation {
	asked := map[*flow.Value]bool{}
	for s := range trace.Each[*trace.Statement](p.NewEvents()) {
		if s.Anonymous || !authz.PerTenant(s.Conn) || len(s.Variants) == 0 || len(s.Variants[0].Verdict().Refs) == 0 || p.Privilege(s.Site) != "" {
			continue
		}
		p.At(s)
		var chosen *flow.Value
		if !p.Prover.Holds(s.Connection(), func(v *flow.Value) bool {
			if asked[v] {
				return false
			}
			asked[v] = true
			cause := p.Prover.BlameValue(v, authz.ToWrite)
			if cause != nil && cause.Chosen != nil && (cause.ChoosesOwner() || ownership.OwnerLikeName(cause.Chosen.Name)) {
				chosen = cause.Chosen
			}
			return chosen != nil
		}) {
			continue
		}
		for r := range authz.Reaches(s.Execution) {
			cause := &authz.Blame{Reach: r, Predicate: &confine.KeyPredicate{Ref: r.Ref, Role: confine.Owner, Param: confine.NoParam}, Chosen: chosen}
			return []*Violation{{Reach: r, Cause: cause, use: s.Moment, Connection: true}}
		}
	}
	return nil
}

// writeViolations finds the writes that reach foreign rows, or that store a foreign key or owner.
func (p *Pass) writeViolations() []*Violation {
	var found []*Violation
	for i, event := range p.NewEvents() {
		s, ok := event.(*trace.Statement)
		if !ok || s.OnlyPrepared || p.Exempt(s.Execution) {
			continue
		}
		later := p.NewEvents()[i+1:]
		for r := range authz.Reaches(s.Execution) {
			if !r.Ref.Table.Owned() || !r.Variant.Writes() {
				continue
			}
			// Only a write that matches a row does harm.
			if p.At(s); !p.Prover.Assume(s.Matched(), true) {
				continue
			}
			use := trace.Moment{At: p.Prover.At, Site: s.Site}
			if cause := p.blameRows(r, later); cause != nil && !followsFrom(found, cause) {
				found = append(found, &Violation{Reach: r, Cause: cause, use: use, Bypass: p.Prover.Bypass(cause.Reach)})
			}
			for n := range r.Ref.Stores {
				p.Prover.At = use.At
				if cause := p.blameStore(r, r.Ref.Stores[n], later); cause != nil && !followsFrom(found, cause) {
					found = append(found, &Violation{Reach: r, Cause: cause, Store: &r.Ref.Stores[n], use: use})
				}
			}
		}
	}
	return found
}

// followsFrom reports whether a cause is the row that an earlier faulty write has returned.
func followsFrom(earlier []*Violation, cause *authz.Blame) bool {
	return slices.ContainsFunc(earlier, func(c *Violation) bool { return c.Store == nil && c.Reach == cause.Reach })
}

func (p *Pass) blameRows(r authz.Reach, later []trace.Event) *authz.Blame {
	purpose := authz.ToWrite
	if r.Ref.Access == confine.Read {
		purpose = authz.ToRead
	}
	if r.Ref.Access == confine.Insert || r.Ref.Access == confine.Read && (!r.Ref.Exposed || r.Ref.Table.IsUsers()) {
		return nil
	}
	confined := func() bool { return p.Prover.Confined(r.Execution, r.Variant, r.Ref, purpose) }
	if confined() || p.beforeCommit(r.Execution, later, confined) {
		return nil
	}
	return p.Prover.BlameReach(r, purpose)
}

func (p *Pass) blameStore(r authz.Reach, store confine.Store, later []trace.Event) (cause *authz.Blame) {
	t := r.Ref.Table
	if store.Param == confine.NoParam || !IsPrimaryOwner(r.Ref, store.Column) && !RefersToOwned(t, store.Column) {
		return nil
	}
	value := r.Variant.Values[store.Param]
	checked := func() bool {
		return p.Prover.Truth(p.Prover.Load(&r.Execution.Ran)) == flow.No ||
			p.Prover.Within(r.Variant.Decisions, func() bool { return p.Prover.Checked(value, authz.ToRead) })
	}
	if checked() || store.Filter != nil && p.Prover.Satisfied(r.Execution, r.Variant, store.Filter) || p.beforeCommit(r.Execution, later, checked) {
		return nil
	}
	p.Prover.Within(r.Variant.Decisions, func() bool {
		cause = p.Prover.BlameValue(value, authz.ToRead)
		return true
	})
	if cause == nil || cause.Chosen == nil {
		return nil
	}
	return cause
}

// IsPrimaryOwner reports whether a column says whose a written row is. A new tenant or user is nobody's yet.
func IsPrimaryOwner(ref *confine.Ref, column string) bool {
	t := ref.Table
	return len(t.Owners) > 0 && t.Owners[0] == column && (!t.IsTenants() || !slices.Contains(t.PrimaryKey, column))
}

// beforeCommit reports whether a write is in a transaction that commits only where the claim holds.
func (p *Pass) beforeCommit(e *statement.Execution, later []trace.Event, claim func() bool) bool {
	if !e.InTransaction {
		return false
	}
	defer func(at *flow.Point) { p.Prover.At = at }(p.Prover.At)
	committed := false
	for commit := range trace.Each[*trace.Commit](later) {
		if p.At(commit); p.Prover.Assume(p.Prover.Load(&e.Ran), true) {
			if committed = true; !claim() {
				return false
			}
		}
	}
	return committed
}

// readViolations finds the unconfined reads whose result reaches a response or a write before it has
// been tied to the principal.
func (p *Pass) readViolations() []*Violation {
	suspects := p.unconfinedReads()
	if len(suspects) == 0 || p.IsPublic() {
		return nil
	}
	var found []*Violation
	for _, event := range p.NewEvents() {
		if values := usedBy(event); len(values) > 0 && len(suspects) > 0 {
			found = append(found, p.leaksIn(event, flow.NewList(values...), suspects)...)
		}
	}
	return found
}

// leaksIn finds the suspects whose rows are in a value, unchecked, and drops them from the suspects.
func (p *Pass) leaksIn(event trace.Event, value *flow.Value, suspects map[*statement.Execution]bool) (found []*Violation) {
	p.At(event)
	type reading struct {
		*statement.Execution
		arms uint64
	}
	readable := map[reading]bool{}
	p.Prover.Walk(value, flow.FromRow, func(v *flow.Value) bool {
		c := statement.ColumnOfValue(v)
		if c == nil || !suspects[c.Execution] {
			// What an error mentions in passing is no use of the row.
			return c == nil && p.IsOutput(v) && v.Model != flow.Sentinel
		}
		read := reading{c.Execution, p.Prover.Forcing()}
		if _, asked := readable[read]; !asked {
			readable[read] = p.Prover.Readable(c.Execution)
		}
		if readable[read] {
			return false
		}
		if crossed := p.leak(v, c, event.When()); crossed != nil {
			_, crossed.Sent = event.(*trace.Response)
			found = append(found, crossed)
			suspects[c.Execution] = !crossed.Sent && crossed.Cause.Chosen == nil
		}
		return false
	})
	return found
}

// IsOutput reports whether what is inside a value goes with it when it is sent or stored.
func (p *Pass) IsOutput(v *flow.Value) bool {
	return v.Kind != flow.Closure && v.Kind != flow.Native && !v.Predates(p.Start)
}

func (p *Pass) unconfinedReads() map[*statement.Execution]bool {
	suspects := map[*statement.Execution]bool{}
	for s := range trace.Each[*trace.Statement](p.Events) {
		if !s.Proved && len(s.Columns()) > 0 && !p.Exempt(s.Execution) {
			suspects[s.Execution] = true
		}
	}
	return suspects
}

// usedBy returns the values that an event sends to the caller, or stores where a tenant can read
// them. A global table, such as a cache, is no such place.
func usedBy(event trace.Event) []*flow.Value {
	var values []*flow.Value
	switch e := event.(type) {
	case *trace.Response:
		values = append(values, e.Value)
	case *trace.Statement:
		for r := range authz.Reaches(e.Execution) {
			for _, store := range r.Ref.Stores {
				if store.Param != confine.NoParam && r.Ref.Table.Owned() && r.Ref.Table.Reference(store.Column) == nil {
					values = append(values, r.Variant.Values[store.Param])
				}
			}
		}
	}
	return values
}

func (p *Pass) leak(v *flow.Value, c *statement.Column, use trace.Moment) *Violation {
	if p.Prover.Checked(v, authz.ToRead) {
		return nil
	}
	r, foreign := p.Prover.Foreign(c, authz.ToRead)
	if !foreign || r.Ref.Access != confine.Read {
		return nil
	}
	cause := p.Prover.BlameReach(r, authz.ToRead)
	if cause == nil || p.Exempt(cause.Execution) || p.isDirectoryLookup(r, cause, c) {
		return nil
	}
	return &Violation{Reach: r, Cause: cause, use: use, Bypass: p.Prover.Bypass(cause.Reach)}
}

// isDirectoryLookup reports whether a read only finds a person, or learns that a name is taken.
func (p *Pass) isDirectoryLookup(r authz.Reach, cause *authz.Blame, c *statement.Column) bool {
	if t := r.Ref.Table; t.IsUsers() && !t.InTenant() && p.Schema.HasTenants() && (cause.Chosen != nil || len(r.Variant.Verdict().Refs) > 1) {
		return true
	}
	_, plain := c.Plain()
	return cause.Predicate != nil && cause.Predicate.Role == confine.Login && cause.Execution == r.Execution && (r.Ref.Table.IsUsers() || !plain)
}
