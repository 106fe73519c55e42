package checker

import (
	"cmp"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// writeViolations finds the writes that reach foreign rows, or that store a foreign key or owner.
func (p *Pass) writeViolations() (found []*Violation) {
	add := func(c *Violation) {
		if c != nil && !followsFrom(found, c) {
			found = append(found, c)
		}
	}
	for i, event := range p.NewEvents() {
		s, ok := event.(*trace.Statement)
		if !ok || s.OnlyPrepared || p.Exempt(s.Execution) {
			continue
		}
		writes := slices.DeleteFunc(slices.Collect(statement.Reaches(s.Execution)), func(r statement.Reach) bool { return !r.Ref.Table.Owned() || !r.Variant.Writes() })
		// Only a write that matches a row does harm.
		if p.At(s); len(writes) == 0 || !p.Prover.Assume(s.Matched(), true) {
			continue
		}
		later, use := p.NewEvents()[i+1:], trace.Moment{At: p.Prover.At, Site: s.Site}
		for _, r := range writes {
			p.Prover.At = use.At
			add(p.judgeRows(&Violation{Reach: r, use: use}, later))
			for n := range r.Ref.Stores {
				p.Prover.At = use.At
				add(p.judgeStore(&Violation{Reach: r, Store: &r.Ref.Stores[n], use: use}, later))
			}
		}
	}
	return found
}

// followsFrom reports whether a violation adds nothing to an earlier one: its cause is the row that a
// faulty write has returned, or it writes back what it read from the foreign row that it changes.
func followsFrom(earlier []*Violation, c *Violation) bool {
	return slices.ContainsFunc(earlier, func(first *Violation) bool {
		writesBack := c.Store != nil && first.Reach == c.Reach && c.Cause.Execution != nil && first.Cause.Execution == c.Cause.Execution
		return first.Store == nil && len(first.doubts) <= len(c.doubts) && (first.Reach == c.Cause.Reach && first.Reach != c.Reach || writesBack)
	})
}

func (p *Pass) judgeRows(c *Violation, later []trace.Event) *Violation {
	r, purpose := c.Reach, authz.Purpose(c.Ref.Access != confine.Read)
	if r.Execution.Proved || r.Ref.Access == confine.Insert || r.Ref.Access == confine.Read && (!r.Ref.Exposed || r.Ref.Table.IsUsers()) {
		return nil
	}
	c.claim = p.Prover.RowsClaim(r, purpose)
	return p.judgeViolation(c, "", later, func() *authz.Blame { return p.Prover.BlameReach(r, purpose) })
}

func (p *Pass) judgeStore(c *Violation, later []trace.Event) *Violation {
	store := *c.Store
	if store.Param == confine.NoParam || !IsPrimaryOwner(c.Ref, store.Column) && !RefersToOwned(c.Ref.Table, store.Column) {
		return nil
	}
	c.claim = p.Prover.StoreClaim(c.Reach, store)
	return p.judgeViolation(c, store.Column, later, func() *authz.Blame { return p.Prover.BlameStore(c.Reach, store) })
}

// judgeViolation completes a write's violation, or returns nil if there is none to add.
func (p *Pass) judgeViolation(c *Violation, column string, later []trace.Event, blame func() *authz.Blame) *Violation {
	u := p.approachTo(c.Execution)
	if u.table, u.column = c.Ref.Table, column; p.addsNothing(u, c.claim) {
		return nil
	}
	j := p.judgeWrite(c.Execution, later, c.claim)
	if j.Verdict == authz.Proved {
		return nil
	}
	return p.remember(u, p.explain(c, j, blame))
}

// IsPrimaryOwner reports whether a column says whose a written row is. A new tenant or user is nobody's yet.
func IsPrimaryOwner(ref *confine.Ref, column string) bool {
	t := ref.Table
	return len(t.Owners) > 0 && t.Owners[0] == column && (!t.IsTenants() || !slices.Contains(t.PrimaryKey, column))
}

// judgeWrite judges a claim where a write is made. In a transaction, it is enough that it holds at each commit.
func (p *Pass) judgeWrite(e *statement.Execution, later []trace.Event, claim authz.Claim) authz.Judgement {
	atOnce := p.Prover.Judge(claim)
	if atOnce.Verdict == authz.Proved || !e.InTransaction {
		return atOnce
	}
	defer func(at *flow.Point) { p.Prover.At = at }(p.Prover.At)
	var worst *authz.Judgement
	for commit := range trace.Each[*trace.Commit](later) {
		if p.At(commit); !p.Prover.Assume(p.Prover.Load(&e.Ran), true) {
			continue
		}
		j := p.Prover.Judge(claim)
		if j.Verdict >= atOnce.Verdict {
			return atOnce
		}
		if worst == nil || j.Verdict > worst.Verdict {
			worst = &j
		}
	}
	return *cmp.Or(worst, &atOnce)
}
