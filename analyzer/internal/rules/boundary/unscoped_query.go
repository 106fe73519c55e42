package boundary

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

func UnscopedQuery() checker.Rule {
	return checker.Rule{
		Name: "unscoped-query", Severity: finding.Error,
		Summary: "an entry point reads or writes the rows of every tenant",
		Names: func(p *checker.Pass, c *checker.Violation) *checker.Diagnosis {
			if c.Store != nil || c.Cause.Chosen != nil || c.Cause.Ref.Access == confine.Upsert || isHousekeeping(c.Cause.Reach) || hasUnusualKey(c.Cause.Reach) || findsTenant(c.Cause.Reach) ||
				describesInstallation(c.Cause.Reach) || isJoinedByID(p, c.Cause.Reach) ||
				c.Cause.Ref.Access == confine.Read && c.Cause.Variant.Writes() && len(c.Cause.Variant.Verdict().Refs) > 2 {
				return nil
			}
			if c.Cause.Ref.Access == confine.Read && !c.Sent {
				// Rows that are listed only to be worked through are a job's, whatever started it.
				return nil
			}
			c.Reach = c.Cause.Reach
			owner := checker.OwnerOf(c.Ref.Table)
			return &checker.Diagnosis{
				Message: fmt.Sprintf("%s reaches the rows of every owner, with no test of %s", checker.Action(c.Ref), owner),
				Advice:  fmt.Sprintf("Add %s to the WHERE clause and bind the principal's value.", owner),
			}
		},
	}
}

// isHousekeeping reports whether a write only sweeps rows that are old or orphaned, as a request may do in passing.
func isHousekeeping(r authz.Reach) (sweeps bool) {
	if r.Ref.Access == confine.Read || flow.NewList(r.Variant.Values...).Has&flow.FromCaller != 0 {
		return false
	}
	syntax.Walk(r.Variant.Body, func(n syntax.Node) bool {
		if op, ok := n.(*syntax.Op); ok {
			sweeps = sweeps || testsExpiry(op) || r.Ref.Access == confine.Delete && len(r.Variant.Params) == 0 && testsAbsence(op)
		}
		return !sweeps
	})
	return sweeps
}

var expiryName = naming.New(`(?i)expir|deadline|valid_until|lease`)

// testsExpiry reports whether an operator asks if a row's time has run out.
func testsExpiry(op *syntax.Op) bool {
	side, ordered := map[string]int{"<": 0, "<=": 0, ">": 1, ">=": 1}[op.Name]
	if !ordered || len(op.Args) != 2 {
		return false
	}
	column, ok := op.Args[side].(*syntax.Column)
	return ok && expiryName.MatchString(column.Name)
}

// testsAbsence reports whether an operator is NOT EXISTS, or NOT IN with a subquery.
func testsAbsence(op *syntax.Op) bool {
	if op.Name != syntax.OpNot {
		return false
	}
	tested := op.Args[0]
	if in, ok := tested.(*syntax.Quantified); ok {
		tested = in.Right
	}
	_, ok := tested.(*syntax.Subquery)
	return ok
}

var keyLike = naming.New(`(?i:(^|[_.])(ids?|uu?ids?|keys?|hash|digest|token|ref|slug|handle|code|sha\d*))$|[a-z](Id|ID)s?$`)

// hasUnusualKey reports whether a statement picks rows by something that is named like a key, in a
// way that gives no predicate: an element of an array, a JSON member or an outside system's ID.
func hasUnusualKey(r authz.Reach) (found bool) {
	keyed := map[string]bool{}
	for _, ref := range r.Variant.Verdict().Refs {
		for predicate := range authz.Predicates(ref.Filter) {
			keyed[predicate.Column] = true
		}
	}
	syntax.Walk(r.Variant.Body, func(n syntax.Node) bool {
		op, isOp := n.(*syntax.Op)
		if _, isList := n.(*syntax.Quantified); !isList && (!isOp || op.Name != syntax.OpEq && op.Name != syntax.OpLike && op.Name != "@>" && op.Name != "&&") {
			return !found
		}
		var hasParam, hasKey bool
		syntax.Walk(n, func(n syntax.Node) bool {
			switch n := n.(type) {
			case *syntax.ParamRef:
				hasParam = true
			case *syntax.Column:
				hasKey = hasKey || keyLike.MatchString(n.Name) && !keyed[n.Name] && !isTenantLocal(r.Ref.Table, n.Name)
			case *syntax.Literal:
				hasKey = hasKey || keyLike.MatchString(n.Value)
			case *syntax.Subquery:
				return false
			}
			return true
		})
		found = found || hasParam && hasKey
		return !found
	})
	return found
}

// isJoinedByID reports whether a reference is matched with a confined one by a column that is named
// like an ID, and that the schema shows neither to be a key nor to be unique only within a tenant.
func isJoinedByID(p *checker.Pass, r authz.Reach) (joined bool) {
	isID := func(e syntax.Expr) bool {
		c, ok := e.(*syntax.Column)
		t := r.Ref.Table
		return ok && r.Ref.MayHold(c) && !slices.Contains(t.PrimaryKey, c.Name) &&
			t.Reference(c.Name) == nil && !slices.Contains(t.Owners, c.Name) &&
			strings.HasSuffix(strings.ToLower(c.Name), "id") && !isTenantLocal(t, c.Name)
	}
	syntax.Walk(r.Variant.Body, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Op:
			joined = joined || n.Name == syntax.OpEq && slices.ContainsFunc(n.Args, isID)
		case *syntax.Quantified:
			joined = joined || isID(n.Left)
		}
		return !joined
	})
	verdict := r.Variant.Verdict()
	return joined && slices.ContainsFunc(verdict.Refs, func(ref *confine.Ref) bool {
		// The optional side of an outer join limits nothing on the other.
		limits := slices.Contains(verdict.Matched, ref) || !slices.Contains(verdict.Matched, r.Ref)
		return limits && ref.Table.Owned() && p.Prover.Satisfied(r.Execution, r.Variant, ref.Filter)
	})
}

// isTenantLocal reports whether the schema says that a column is unique only together with an owner.
func isTenantLocal(t *ownership.Table, column string) bool {
	return slices.ContainsFunc(t.Uniques, func(key []string) bool {
		return slices.Contains(key, column) && slices.ContainsFunc(t.Owners, func(owner string) bool { return slices.Contains(key, owner) })
	})
}

// findsTenant reports whether a statement looks a tenant up, as by its host name, before there is a principal.
func findsTenant(r authz.Reach) bool {
	return r.Execution.Anonymous && r.Ref.Access == confine.Read && r.Ref.Table.IsTenants() && len(r.Variant.Params) > 0
}

var settingsTable = naming.New(`(config|configuration|settings)$`)

func takesFirstRow(v *statement.Variant) bool {
	query, ok := v.Body.(*syntax.Select)
	if !ok {
		return false
	}
	filter, ok := query.Limit.(*syntax.Literal)
	return ok && filter.Value == "1"
}

// describesInstallation reports whether a read with no parameters asks about the server as a whole:
// for its settings, or for whether it has any tenants and how many.
func describesInstallation(r authz.Reach) bool {
	if r.Variant.Writes() || len(r.Variant.Params) > 0 {
		return false
	}
	if t := r.Ref.Table; t.IsTenants() || t.IsUsers() && !t.InTenant() {
		if r.Variant.Verdict().AlwaysRow || takesFirstRow(r.Variant) {
			return true
		}
	}
	name := r.Variant.Verdict().Refs[0].Table.Name
	return settingsTable.MatchString(name) && !checker.TenantName.MatchString(name) && !strings.Contains(name, "user")
}
