// Package intent tells from the shape of a statement what the program seems to mean by it. It proves nothing.
package intent

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// ProbesName reports whether a read only learns whether a name that is unique among all tenants is taken.
func ProbesName(r statement.Reach, by *confine.KeyPredicate) bool {
	verdict := r.Variant.Verdict()
	if by == nil || by.Role != confine.Key || by.Ref != r.Ref || conventions.OwnKey.Matches(by.Column) || r.Ref.Table.IsKey(by.Column) {
		return false
	}
	return verdict.AlwaysRow && len(verdict.Refs) == 1 && !slices.ContainsFunc(verdict.Outputs, func(o confine.Output) bool {
		return slices.ContainsFunc(o.Sources, func(s confine.Source) bool { return s.Column != "" })
	})
}

// PicksWithinTenant reports whether the caller picks rows of all tenants by a value that the schema makes
// unique only within one. That is no secret and no login, whatever it is called.
func PicksWithinTenant(r statement.Reach) bool {
	t := r.Ref.Table
	return t.InTenant() && !r.Variant.Writes() && slices.ContainsFunc(r.Variant.Tests(), func(test statement.Test) bool {
		return r.Variant.Values[test.Param].Has&flow.FromCaller != 0 && len(test.Columns) == 1 && t.UniquePerOwner(test.Columns[0])
	})
}

// DropsServersFilter reports whether a form of a statement has no filter because a value is empty that the
// caller does not choose. The program may know that it never is.
func DropsServersFilter(r statement.Reach) bool {
	return flow.NewList(r.Variant.Values...).Has&flow.FromUnknown == 0 && len(r.Execution.Unread) == 0 && slices.ContainsFunc(r.Execution.Variants, func(v *statement.Variant) bool {
		return slices.ContainsFunc(v.Tests(), func(test statement.Test) bool {
			value := v.Values[test.Param]
			return test.Exact && value.Kind == flow.Symbol && !value.NonZero && value.Has&flow.FromCaller == 0 && value.Has&(flow.FromPrincipal|flow.FromRow) != 0
		})
	})
}

// IsKeyedInOtherForm reports whether a statement picks the table's rows by a key on other paths, and so is no sweep by design.
func IsKeyedInOtherForm(r statement.Reach) bool {
	for other := range statement.Reaches(r.Execution) {
		for predicate := range statement.Predicates(other.Ref.Filter) {
			if other.Variant != r.Variant && other.Ref.Table == r.Ref.Table && predicate.Param != confine.NoParam && predicate.Role != confine.Public {
				return true
			}
		}
	}
	return false
}

// FindsTenant reports whether a statement looks a tenant up, as by its host name.
func FindsTenant(r statement.Reach) bool {
	byName := r.Execution.Anonymous && len(r.Variant.Params) > 0 || slices.ContainsFunc(r.Variant.Tests(), func(test statement.Test) bool {
		return test.Exact && slices.ContainsFunc(test.Columns, conventions.TenantLogin.Matches)
	})
	return byName && r.Ref.Access == confine.Read && r.Ref.Table.IsTenants()
}

// CountsTenants reports whether a read with no parameters only asks if the server has any tenants or
// users, and how many.
func CountsTenants(r statement.Reach) bool {
	t := r.Ref.Table
	return !r.Variant.Writes() && len(r.Variant.Params) == 0 && t.IsTenants() && (r.Variant.Verdict().AlwaysRow || r.Variant.TakesFirstRow())
}

// IsHousekeeping reports whether a write only sweeps rows that are old or orphaned, as a request may do in passing.
func IsHousekeeping(r statement.Reach) bool {
	return flow.NewList(r.Variant.Values...).Has&flow.FromCaller == 0 && (r.Ref.Access != confine.Read && r.Variant.TestsExpiry() || r.Variant.DeletesOrphans())
}

// ReadsOwnUser reports whether a statement only loads the principal from the table of users.
func ReadsOwnUser(e *statement.Execution) bool {
	return e.Identifies && !slices.ContainsFunc(e.Variants, func(v *statement.Variant) bool {
		refs := v.Verdict().Refs
		return v.Writes() || len(v.Params) != 1 || len(refs) != 1 || !refs[0].Table.IsUsers() || !refs[0].OneRow || len(v.Requirements()) > 0
	})
}

// DescribesCaller reports whether a statement takes the principal, or reads only the table of tenants.
func DescribesCaller(e *statement.Execution) bool {
	return slices.ContainsFunc(e.Variants, func(v *statement.Variant) bool {
		refs := v.Verdict().Refs
		return flow.NewList(v.Values...).Has&flow.FromPrincipal != 0 || len(refs) == 1 && refs[0].Table.IsTenants()
	})
}

// ReadsSessions reports whether a statement uses a table that is named like one of sessions.
func ReadsSessions(e *statement.Execution) bool {
	return len(e.Variants) > 0 && slices.ContainsFunc(e.Variants[0].Verdict().Refs, func(ref *confine.Ref) bool {
		return conventions.SessionTable.Matches(ref.Table.Name)
	})
}

// TenantsAndLogins returns the values that a reference gives to its tenant column, and to a user's login name.
func TenantsAndLogins(r statement.Reach) (tenants, logins []*flow.Value) {
	t := r.Ref.Table
	add := func(column string, param int) {
		switch {
		case param == confine.NoParam:
		case t.Role(column) == ownership.Owner && !t.NamesPerson(column):
			tenants = append(tenants, r.Variant.Values[param])
		case t.Role(column) == ownership.Login && t.IsUsers():
			logins = append(logins, r.Variant.Values[param])
		}
	}
	for _, store := range r.Ref.Stores {
		add(store.Column, store.Param)
	}
	for predicate := range statement.Predicates(r.Ref.Filter) {
		if predicate.Ref == r.Ref {
			add(predicate.Column, predicate.Param)
		}
	}
	return tenants, logins
}

// DropsPrincipal reports whether a function is given an ID of the principal's, and never uses it. It was
// meant to find that caller's secret, and finds anyone's.
func DropsPrincipal(frame *interp.Frame) bool {
	if frame == nil {
		return false
	}
params:
	for i, param := range frame.Func.Params {
		if frame.Args()[i].Has&flow.FromPrincipal == 0 || !frame.Func.Package.Type(param.Type).IsScalar() {
			continue
		}
		for in := range frame.Func.Instrs {
			if slices.Contains(in.Args, ir.Operand(i)) {
				continue params
			}
		}
		return true
	}
	return false
}

// RequiredMark returns the flag, role or table, named like an operator's, that a read must match to find anything.
// The reference is nil if there is none. A right within a membership is no such mark.
func RequiredMark(v *statement.Variant, hasTenants bool) (name string, in *confine.Ref) {
	named := func(word string) bool { return conventions.Operator.Matches(word) || conventions.Admin.Matches(word) }
	refs := v.Verdict().Refs
	if len(refs) == 1 && !v.Writes() && !refs[0].Table.InTenant() && len(refs[0].Table.Parents) == 0 && named(refs[0].Table.Name) && !refs[0].Table.IsUsers() && len(refs[0].Table.Owners) > 0 {
		return refs[0].Table.Name + "." + refs[0].Table.Owners[0], refs[0]
	}
	for _, required := range v.Requirements() {
		for _, ref := range refs {
			t, column := ref.Table, required.Column.Name
			switch {
			case !ref.MayHold(required.Column) || t.IsMembership():
			case required.Word == "" && named(column) && (t.IsUsers() || conventions.CredentialTable.Matches(t.Name)):
				return t.Name + "." + column, ref
			case conventions.Operator.Matches(required.Word), conventions.Admin.Matches(required.Word) && (!hasTenants || t.IsUsers() && !t.InTenant()):
				if conventions.Permission.Matches(t.Name + " " + column) {
					return t.Name + "." + column + "=" + required.Word, ref
				}
			}
		}
	}
	return "", nil
}
