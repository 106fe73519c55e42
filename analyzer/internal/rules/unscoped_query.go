package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/schema"
	"github.com/tenantvet/tenantvet/analyzer/internal/sqltree"
	"github.com/tenantvet/tenantvet/analyzer/internal/trust"
)

func unscopedQuery() Rule {
	return Rule{
		Name: "unscoped-query", Severity: finding.Error,
		Summary: "an entry point reads or writes the rows of every tenant",
		names: func(p *pass, c *crossing) *diagnosis {
			if c.store != nil || c.cause.Chosen != nil || c.cause.Ref.Access == confine.Upsert || p.isHousekeeping(c) || hasUnusualKey(c.cause.Reach) || findsTenant(c.cause.Reach) ||
				describesInstallation(c.cause.Reach) ||
				c.cause.Ref.Access == confine.Read && c.cause.Variant.Writes() && len(c.cause.Variant.Verdict().Refs) > 2 {
				return nil
			}
			if c.cause.Ref.Access == confine.Read && !c.sent {
				// Rows that are listed only to be worked through are a job's, whatever started it.
				return nil
			}
			c.Reach = c.cause.Reach
			owner := ownerOf(c.Ref.Table)
			return &diagnosis{
				fmt.Sprintf("%s reaches the rows of every owner, with no test of %s", action(c.Ref), owner),
				fmt.Sprintf("Add %s to the WHERE clause and bind the principal's value.", owner),
			}
		},
	}
}

// isHousekeeping reports whether a write only sweeps rows that are old or orphaned, as a request may do in passing.
func (p *pass) isHousekeeping(c *crossing) bool {
	return c.cause.Ref.Access != confine.Read && sweeps.MatchString(c.cause.Variant.Text) && !p.hasCallerValue(c)
}

func (p *pass) hasCallerValue(c *crossing) bool {
	return slices.ContainsFunc(c.cause.Variant.Values, func(v *flow.Value) bool { return v.Has&flow.FromCaller != 0 })
}

var sweeps = naming.New(`(?is)\bwhere\b.*(expir\w*|deadline|valid_until|lease\w*)\s*<|^\s*delete\b.*\bnot\s+(in|exists)\s*\(\s*select\b[^?$:@]*$`)

var keyLike = naming.New(`(?i)(^|_)(ids?|uu?ids?|keys?|hash|digest|token|ref|slug|handle|code|sha\d*)$`)

// hasUnusualKey reports whether a statement picks rows by something that is named like a key, in a
// way that gives no pin: an element of an array, a JSON member or an outside system's ID.
func hasUnusualKey(r trust.Reach) (found bool) {
	pinned := map[string]bool{}
	for _, ref := range r.Variant.Verdict().Refs {
		for pin := range trust.Pins(ref.Limit) {
			pinned[pin.Column] = true
		}
	}
	sqltree.Walk(r.Variant.Body, func(n sqltree.Node) bool {
		op, isOp := n.(*sqltree.Op)
		if _, isList := n.(*sqltree.Quantified); !isList && (!isOp || op.Name != sqltree.OpEq && op.Name != sqltree.OpLike && op.Name != "@>" && op.Name != "&&") {
			return !found
		}
		var hasParam, hasKey bool
		sqltree.Walk(n, func(n sqltree.Node) bool {
			switch n := n.(type) {
			case *sqltree.ParamRef:
				hasParam = true
			case *sqltree.Column:
				hasKey = hasKey || keyLike.MatchString(n.Name) && !pinned[n.Name] && !isTenantLocal(r.Ref.Table, n.Name)
			case *sqltree.Literal:
				hasKey = hasKey || keyLike.MatchString(n.Value)
			case *sqltree.Subquery:
				return false
			}
			return true
		})
		found = found || hasParam && hasKey
		return !found
	})
	return found
}

// isTenantLocal reports whether the schema says that a column is unique only together with an owner.
func isTenantLocal(t *schema.Table, column string) bool {
	return slices.ContainsFunc(t.Uniques, func(key []string) bool {
		return slices.Contains(key, column) && slices.ContainsFunc(t.Owners, func(owner string) bool { return slices.Contains(key, owner) })
	})
}

// findsTenant reports whether a statement looks a tenant up, as by its host name, before there is a principal.
func findsTenant(r trust.Reach) bool {
	return r.Execution.Anonymous && r.Ref.Access == confine.Read && r.Ref.Table.IsTenants() && len(r.Variant.Params) > 0
}

var (
	settingsTable = naming.New(`(config|configuration|settings)$`)
	firstRow      = naming.New(`(?i)\blimit\s+1\s*;?\s*$`)
)

// describesInstallation reports whether a read with no parameters asks about the server as a whole:
// for its settings, or for whether it has any tenants and how many.
func describesInstallation(r trust.Reach) bool {
	if r.Variant.Writes() || len(r.Variant.Params) > 0 {
		return false
	}
	if t := r.Ref.Table; t.IsTenants() || t.IsUsers() && !t.InTenant() {
		if r.Variant.Verdict().AlwaysRow || firstRow.MatchString(r.Variant.Text) {
			return true
		}
	}
	name := r.Variant.Verdict().Refs[0].Table.Name
	return settingsTable.MatchString(name) && !tenantName.MatchString(name) && !strings.Contains(name, "user")
}
