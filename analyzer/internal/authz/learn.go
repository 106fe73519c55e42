package authz

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/budget"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// learn finds the columns that a statement compares with an ID of the principal. Such a column may be
// an owner column, whatever it is called.
func (p *Prover) learn(e *statement.Execution, v *statement.Variant) {
	if flow.NewList(v.Values...).Has&(flow.FromPrincipal|origins.Untrusted) == 0 {
		return
	}
	all := v.Bindings()
	for _, b := range all {
		p.learnColumn(b.Table, b.Column, b.Value)
		p.learnParent(b)
		p.learnGate(b, v.Writes())
	}
	if !v.Writes() {
		p.recordPairings(e, all)
	}
}

// learnParent finds a table that has no owner, and is reached by the key of a row that has been checked.
func (p *Prover) learnParent(b statement.Binding) {
	parent, learned := b.Table.Reference(b.Column), ownership.Learned{Table: b.Table.Name, Column: b.Column, Parent: true}
	if b.Table.Owned() || parent == nil || !parent.Owned() || b.Value.Has&origins.Untrusted == 0 || slices.Contains(p.Learned, learned) {
		return
	}
	if o := p.try(budget.Lemma, Claim{holds: func() flow.Paths { return p.owned(b.Value, p.domainOf(b.Table, b.Column)) }}); o.holds && len(o.facts) > 0 && isSolid(o.facts) {
		p.Learned = append(p.Learned, learned)
	}
}

func (p *Prover) learnColumn(t *ownership.Table, column string, value *flow.Value) {
	if t.NamesPerson(column) && !value.IsConstant() {
		p.addLearned(ownership.Comparison(t, column, value.Has&flow.FromPrincipal != 0))
	}
	role := t.Role(column)
	if value.Has&(flow.FromPrincipal|flow.FromRow) == 0 || role != ownership.None && role != ownership.Parent && role != ownership.Key && role != ownership.Owner {
		return
	}
	p.recordFilled(t, column, value)
	// There may be several ways to sign in, each with a source of its own.
	for _, id := range p.symbolsOf(value) {
		p.learnFrom(id, t, column)
	}
}

func (p *Prover) learnFrom(id *flow.Value, t *ownership.Table, column string) {
	role := t.Role(column)
	source, read := statement.PlainSource(id)
	switch c := statement.ColumnOfValue(id); {
	case role == ownership.Owner:
		// What a credential's row lends to an owner column is the credential's owner.
		if read && !source.Ref.Table.Owned() && p.IsCredentialLookup(c.Execution) {
			p.recordLearned(source.Ref.Table, source.Column, column)
		}
	case c == nil:
		if isClaim(id) {
			p.recordClaim(t, column, id)
		}
	case !read:
		if c.Anonymous && c.Identifies && flow.LooksLikeID(id.Name) {
			p.recordLearned(t, column, id.Name)
		}
	case conventions.ShareTable.Matches(source.Ref.Table.Name):
		// Its secret opens one row, which is no tenant.
	case c.Anonymous && c.Identifies, holdsSame(source, t, column) && p.findsCaller(c.Execution, source):
		p.recordLearned(t, column, nameOf(source))
	}
}

// isClaim reports whether authentication supplied a value. Where that is only a guess, or the value was
// computed from the principal, its name must say what it identifies.
func isClaim(v *flow.Value) bool {
	if v.Source == flow.FromPrincipal && v.Model != (Unseen{}) {
		return true
	}
	// A lone "id" in a context is more often the route's than the caller's.
	return v.Has&flow.FromPrincipal != 0 && v.Source&origins.Untrusted == 0 && flow.LooksLikeID(v.Name) && (v.Parent() != nil || !strings.EqualFold(v.Name, "id"))
}

// learnSignIn finds whom a look-up by the request's credential names.
func (p *Prover) learnSignIn(e *statement.Execution) {
	for _, output := range e.Variants[0].Verdict().Outputs {
		if !output.Plain || len(output.Sources) != 1 {
			continue
		}
		source := output.Sources[0]
		if named := source.Ref.Table.KeyedTable(source.Column); named != nil {
			p.addLearned(ownership.Learned{Table: named.Name, SignsIn: true})
		}
	}
}

// Identity is attached to a single value that the user has declared to be the principal.
type Identity struct{}

// IsModel implements flow.Model.
func (Identity) IsModel() {}

func (p *Prover) recordClaim(t *ownership.Table, column string, claim *flow.Value) {
	if claim.Name != "" {
		p.addLearned(ownership.Learned{Table: t.Name, Column: column, As: claim.Name, Identity: claim.Carries(Identity{})})
	}
}

func (p *Prover) recordLearned(t *ownership.Table, column, as string) {
	if as != "" {
		p.addLearned(ownership.Learned{Table: t.Name, Column: column, As: as})
	}
}

func (p *Prover) addLearned(learned ownership.Learned) {
	if !slices.Contains(p.Learned, learned) {
		p.Learned = append(p.Learned, learned)
	}
}

// symbolOf returns the one claim, field or column that a value is a form of wherever it is set, or nil.
func (p *Prover) symbolOf(v *flow.Value) *flow.Value {
	if symbols := p.symbolsOf(v); len(symbols) == 1 {
		return symbols[0]
	}
	return nil
}

// symbolsOf returns the claims, fields and columns that a value can be a form of. It returns none if the
// value can be anything else but a constant.
func (p *Prover) symbolsOf(v *flow.Value) (symbols []*flow.Value) {
	const maxVisits = 24
	queue := []*flow.Value{v}
	for i := 0; i < len(queue); i++ {
		switch v := p.Snapshot(queue[i]); {
		case i == maxVisits:
			return nil
		case v.IsConstant() || slices.Contains(symbols, v):
		case v.Kind == flow.Symbol:
			symbols = append(symbols, v)
		case v.Kind == flow.Converted && len(v.Args) == 1:
			queue = append(queue, v.Args[0])
		case v.Kind == flow.Choice:
			queue = append(queue, p.Alternatives(v)...)
		default:
			return nil
		}
	}
	return symbols
}

// nameOf returns what other tables would call a column: clinic_id for the id of clinics.
func nameOf(source confine.Source) string {
	if source.Column == "id" {
		return source.Ref.Table.ReferenceName()
	}
	return source.Column
}

// holdsSame reports whether a column that was read holds the same kind of key as another.
func holdsSame(source confine.Source, t *ownership.Table, column string) bool {
	target := t.Reference(column)
	return nameOf(source) == column || target != nil && target == source.Ref.Table.KeyedTable(source.Column)
}

// findsCaller reports whether a statement finds the caller's own row as a user or a member, and reads
// the source from that row or from one that it refers to.
func (p *Prover) findsCaller(e *statement.Execution, source confine.Source) bool {
	return slices.ContainsFunc(e.Variants, func(v *statement.Variant) bool {
		return slices.ContainsFunc(v.Bindings(), func(b statement.Binding) bool {
			related := b.Table == source.Ref.Table || b.Table.Has(nameOf(source))
			return related && b.Value.Has&flow.FromPrincipal != 0 && p.Schema.FindsPerson(b.Table, b.Column)
		})
	})
}
