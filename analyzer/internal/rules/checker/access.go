package checker

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

// Protection names what keeps an access within the tenant.
type Protection string

// The protections.
const (
	Reported      Protection = "finding"
	Suppressed    Protection = "suppressed"
	Unproven      Protection = "unproven"
	Exempt        Protection = "privileged"
	Administrator Protection = "administrator"
	Public        Protection = "public"
	Afterwards    Protection = "afterwards"
	ServersKey    Protection = "server-key"
	Credential    Protection = "credential"
	CheckedKey    Protection = "checked-key"
	NewRow        Protection = "new-row"
	Database      Protection = "database"
	OwnerTest     Protection = "owner"
)

// Access is an entry point's use of an owned table.
type Access struct {
	Table      string     `json:"table"`
	Write      bool       `json:"write"`
	Protection Protection `json:"protection"`
	// Detail names the column or the rule.
	Detail    string        `json:"detail,omitempty"`
	Statement finding.Place `json:"statement"`
	// Check is the statement that checked the key, if that is known.
	Check finding.Place `json:"check,omitzero"`
}

// accesses lists what an entry point does after its middleware. It is given the trace's findings.
func (p *Pass) accesses(added []*Report) []Access {
	defer func(before int) { p.Prover.Unproved = before }(p.Prover.Unproved)
	accesses := []Access{}
	for s := range trace.Each[*trace.Statement](p.Events[min(p.Entry.Own, len(p.Events)):]) {
		for r := range authz.Reaches(s.Execution) {
			if s.OnlyPrepared || !r.Ref.Table.Owned() || r.Ref.Access == confine.Read && !r.Ref.Exposed {
				continue
			}
			a := Access{Table: r.Ref.Table.Name, Write: r.Ref.Access != confine.Read, Statement: s.Supplier.Place()}
			i := slices.IndexFunc(added, func(f *Report) bool {
				return f.Entry != "" && f.Statement == a.Statement && f.Table == a.Table && (f.Hidden() || f.Severity == finding.Error)
			})
			if p.At(s); i < 0 {
				p.protect(&a, r)
			} else if a.Protection, a.Detail = Reported, added[i].Rule; added[i].Hidden() || slices.Contains(p.Config.Disable, a.Detail) || p.Config.Excludes(added[i].File) {
				a.Protection = Suppressed
			}
			if !slices.Contains(accesses, a) {
				accesses = append(accesses, a)
			}
		}
	}
	return accesses
}

func (p *Pass) protect(a *Access, r authz.Reach) {
	switch {
	case authz.PerTenant(r.Execution.Conn):
		a.Protection = Database
	case p.Exempt(r.Execution):
		a.Protection = Exempt
	case r.Ref.Access == confine.Insert:
		a.Protection = NewRow
	case p.Prover.Satisfied(r.Execution, r.Variant, r.Ref.Filter):
		p.protectByPredicate(a, r)
	case p.Prover.Confined(r.Execution, r.Variant, r.Ref, authz.ToRead) && p.Prover.Administrator():
		a.Protection = Administrator
	case a.Write && p.Prover.Confined(r.Execution, r.Variant, r.Ref, authz.ToWrite):
		a.Protection, a.Detail = CheckedKey, "or an administrator"
	case a.Write:
		a.Protection = Unproven
	case p.IsPublic():
		a.Protection = Public
	default:
		a.Protection = Afterwards
	}
}

var predicateProtections = map[confine.Role]Protection{
	confine.Owner: OwnerTest, confine.Session: Database, confine.Parent: CheckedKey, confine.Key: CheckedKey,
	confine.Secret: Credential, confine.Login: Credential, confine.Public: Public,
}

// protectByPredicate names the part of a satisfied filter that does the work, an owner test before a key.
func (p *Pass) protectByPredicate(a *Access, r authz.Reach) {
	var best *confine.KeyPredicate
	for part := range authz.Parts(r.Ref.Filter) {
		if part.Op == confine.Keyed && (best == nil || part.Predicate.Role < best.Role) && p.Prover.Satisfied(r.Execution, r.Variant, part) {
			best = part.Predicate
		}
	}
	if best == nil {
		a.Protection, a.Detail = Unproven, "a condition is not understood"
		return
	}
	a.Protection, a.Detail = predicateProtections[best.Role], best.Ref.Table.Name+"."+best.Column
	if a.Protection != CheckedKey && a.Protection != OwnerTest {
		return
	}
	if best.Param == confine.NoParam || !p.isTraced(r.Variant.Values[best.Param]) {
		a.Protection = ServersKey
	} else if check := p.Prover.CheckOf(r.Variant.Values[best.Param], r.Execution); check != nil && !check.Identifies {
		a.Check = check.Supplier.Place()
	}
}

// isTraced reports whether a value is known to come from the request, the principal or a row.
func (p *Pass) isTraced(v *flow.Value) (traced bool) {
	const origins = flow.FromCaller | flow.FromPrincipal | flow.FromRow
	p.Prover.Walk(v, origins, func(v *flow.Value) bool {
		traced = traced || v.Has&origins != 0
		return !traced
	})
	return traced
}
