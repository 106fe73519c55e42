package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/credentials"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/intent"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// credential is what it shows when a caller knows the value of a predicate.
type credential struct {
	// opens says that it opens its row to the caller, and identifies that it also says who the caller is.
	opens, identifies bool
	doubt             *Doubt
}

func (c credential) isSolid() bool { return c.opens && (c.doubt == nil || c.doubt.answer == yes) }

func (p *Prover) credentialOf(e *statement.Execution, v *statement.Variant, predicate *confine.KeyPredicate) credential {
	if predicate.Param == confine.NoParam || predicate.Role == confine.Owner || predicate.Role == confine.Public {
		return credential{}
	}
	t, column, value := predicate.Ref.Table, predicate.Column, v.Values[predicate.Param]
	// A constant is no secret, and one that was read from a row is as good as that row.
	if value.Has&flow.FromUnknown == 0 || value.Has&origins.Untrusted == flow.FromRow {
		return credential{}
	}
	switch {
	case predicate.Role == confine.Secret && t.Owned() && intent.DropsPrincipal(e.Supplier.Frame):
	case predicate.Role == confine.Secret && t.Secrecy(column) == conventions.Fact, p.isSessionKey(value, predicate):
		return credential{opens: true, identifies: true}
	case e.EndsHandshake && predicate.Role != confine.Parent && p.Holds(value, credentials.IsHandshake):
		return credential{opens: true}
	case predicate.Role == confine.Secret:
		return credential{opens: true, identifies: true, doubt: p.doubtAboutColumn(causes.Secret, t, column, e)}
	case predicate.Role == confine.Login && e.Anonymous:
		return credential{opens: true, identifies: t.IsUsers(), doubt: p.doubtAt(causes.LoginLookup, e.Supplier)}
	case value.Has&flow.FromCaller == 0 || !t.Owned() || !t.MayBeRandom(column):
	case predicate.Role != confine.Key && (predicate.Role != confine.Parent || t.Reference(column) != nil || !e.Anonymous):
	case t.IsKey(column) && t.Expires() && (e.Anonymous || conventions.CredentialTable.Matches(t.Name)), e.NoSignIn && t.HoldsUUID(column):
		return credential{opens: true, doubt: p.doubtAboutColumn(causes.Secret, t, column, e)}
	case !t.IsKey(column):
		return credential{opens: true, doubt: p.doubtAboutColumn(causes.RandomColumn, t, column, e)}
	}
	return credential{}
}

// IsCredentialLookup reports whether a statement is keyed on what may be a secret, or on a login name
// before there is a principal.
func (p *Prover) IsCredentialLookup(e *statement.Execution) bool {
	for r := range statement.Reaches(e) {
		for predicate := range statement.Predicates(r.Ref.Filter) {
			if c := p.credentialOf(e, r.Variant, predicate); c.isSolid() || c.opens && predicate.Role != confine.Key && c.doubt.answer != no {
				return true
			}
		}
	}
	return false
}

// searchesByCredential reports whether a read looks for the request's credential somewhere other than
// in a key column, such as inside a document.
func (p *Prover) searchesByCredential(e *statement.Execution) bool {
	return len(e.Variants) > 0 && !slices.ContainsFunc(e.Variants, func(v *statement.Variant) bool {
		rest := slices.Clone(v.Values)
		for _, ref := range v.Verdict().Refs {
			for predicate := range statement.Predicates(ref.Filter) {
				if predicate.Param != confine.NoParam {
					rest[predicate.Param] = flow.Zero
				}
			}
		}
		return v.Writes() || !slices.ContainsFunc(rest, func(v *flow.Value) bool {
			return p.Holds(v, credentials.IsCarried) || v.Source == flow.FromPrincipal && conventions.Credential.Matches(v.Name)
		})
	})
}

// isSessionKey reports whether a predicate finds a session by the ID that a cookie or header carries, or
// any row by a piece of the request's bearer credential. In a unique column, any header that is named like a token is one.
func (p *Prover) isSessionKey(value *flow.Value, predicate *confine.KeyPredicate) bool {
	if value.Has&flow.FromCaller == 0 {
		return false
	}
	if predicate.Role == confine.Secret || predicate.Role == confine.Key && conventions.SessionTable.Matches(predicate.Ref.Table.Name) {
		return p.Holds(value, credentials.IsCarried)
	}
	t := predicate.Ref.Table
	mayBeToken := predicate.Role == confine.Key && t.IsUnique(predicate.Column) && !t.IsKey(predicate.Column) && t.MayBeRandom(predicate.Column)
	return p.HoldsOnly(value, func(v *flow.Value) bool {
		for v.Parent() != nil && v.Parent().Parent() != nil {
			v = v.Parent()
		}
		named := conventions.BearerHeader.Matches(v.Name) || v.Whole().Name == models.CookieName && conventions.Credential.Matches(v.Name) ||
			mayBeToken && conventions.Credential.Of(v.Name) == conventions.Fact
		return credentials.IsCarried(v) && named
	})
}

// isOfCredential reports whether a column is of the one row that the request's credential has found, whatever its table is called.
func (p *Prover) isOfCredential(column *flow.Value) bool {
	e := statement.ColumnOfValue(column).Execution
	refs := e.Variants[0].Verdict().Refs
	return e.Anonymous && len(refs) == 1 && !refs[0].Table.IsTenants() && p.showsSecret(statement.Reach{Execution: e, Ref: refs[0]}, true)
}

// FoundByCredential reports whether a key was read from a row of the table that a credential has found.
func (p *Prover) FoundByCredential(key *flow.Value, t *ownership.Table) bool {
	sources := p.Sources(key, false)
	return len(sources) > 0 && !slices.ContainsFunc(sources, func(v *flow.Value) bool {
		source, plain := statement.PlainSource(v)
		return !plain || source.Ref.Table != t || !p.showsSecret(statement.Reach{Execution: statement.ColumnOfValue(v).Execution, Variant: nil, Ref: source.Ref}, true)
	})
}
