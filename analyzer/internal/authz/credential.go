package authz

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// credential says what it shows when a caller knows the value of a predicate.
type credential uint8

const (
	noCredential credential = iota
	// opening is one that opens its row to the caller.
	opening
	// identifying is one that also says who the caller is.
	identifying
)

func (l *Prover) credentialOf(e *statement.Execution, v *statement.Variant, predicate *confine.KeyPredicate) credential {
	login := predicate.Role == confine.Login && e.Anonymous
	switch {
	case predicate.Role == confine.Secret, login && predicate.Ref.Table.IsUsers(), predicate.Param != confine.NoParam && l.isSessionKey(v, predicate):
		return identifying
	case login, predicate.Param != confine.NoParam && l.isHandshakeKey(e, v, predicate):
		return opening
	}
	return noCredential
}

// IsCredentialLookup reports whether a statement is keyed on a secret, or on a login name before
// there is a principal.
func (l *Prover) IsCredentialLookup(e *statement.Execution) bool {
	for r := range Reaches(e) {
		for predicate := range Predicates(r.Ref.Filter) {
			if l.credentialOf(e, r.Variant, predicate) != noCredential {
				return true
			}
		}
	}
	return false
}

// searchesByCredential reports whether a read looks for the request's credential somewhere other than
// in a key column, such as inside a document.
func (l *Prover) searchesByCredential(e *statement.Execution) bool {
	return len(e.Variants) > 0 && !slices.ContainsFunc(e.Variants, func(v *statement.Variant) bool {
		unpinned := slices.Clone(v.Values)
		for _, ref := range v.Verdict().Refs {
			for predicate := range Predicates(ref.Filter) {
				if predicate.Param != confine.NoParam {
					unpinned[predicate.Param] = flow.Zero
				}
			}
		}
		return v.Writes() || !slices.ContainsFunc(unpinned, func(v *flow.Value) bool {
			return l.Holds(v, isCarriedCredential) || v.Source == flow.FromPrincipal && credentialName.MatchString(v.Name)
		})
	})
}

// isCarriedCredential reports whether a value is a credential from a cookie or header.
func isCarriedCredential(v *flow.Value) bool {
	return (rootOf(v).Name == Cookie || rootOf(v).Name == Header) && IsCredential(v)
}

// comparesSecret handles the equality of something that the caller sent with a secret: a row's, which
// opens that row, or the server's own, which marks an operator.
func (l *Prover) comparesSecret(secret, shown *flow.Value) bool {
	if shown.Has&flow.FromCaller == 0 {
		return false
	}
	if l.IsOperatorTest(secret, shown) {
		l.Promote(flow.True)
		l.Guard(flow.True, shown)
		return true
	}
	stored := slices.DeleteFunc(l.sources(secret, true), func(v *flow.Value) bool { return !IsSecretColumn(v) })
	if len(stored) > 0 && l.Holds(shown, isCarriedCredential) {
		// What a credential says of itself, such as a tenant in its prefix, is as good as the secret.
		stored = append(stored, shown)
		l.Authenticate()
	}
	l.Verify(flow.True, stored...)
	return len(stored) > 0
}

// IsOperatorTest reports whether a credential is compared with a secret of the server's own.
func (l *Prover) IsOperatorTest(secret, shown *flow.Value) bool {
	return secret.Has&(untrusted|flow.FromPrincipal) == 0 && secret.Has&flow.FromUnknown != 0 && l.Holds(shown, IsNamedCredential)
}

// IsNamedCredential reports whether a caller-chosen value is named like proof of identity.
func IsNamedCredential(v *flow.Value) bool {
	for ; v != nil && v.Source == flow.FromCaller; v = v.Parent() {
		if credentialName.MatchString(v.Name) {
			return true
		}
	}
	return false
}

var (
	secretName     = naming.New(`(?i)secret|passw|token|hash|signature|api_?key|verifier`)
	credentialName = naming.New(`(?i)authorization|token|secret|api[-_]?key|passw|session|signature|BasicAuth|bearer|jwt`)
)

// IsSecretColumn reports whether a value was read from a column that holds a secret or its hash.
func IsSecretColumn(v *flow.Value) bool {
	for v.Name == flow.Pointee && v.Parent() != nil {
		v = v.Parent()
	}
	return statement.ColumnOfValue(v) != nil && secretName.MatchString(v.Name)
}

// IsCredential reports whether a caller-chosen value may be proof of identity, as any cookie may.
func IsCredential(v *flow.Value) bool {
	return IsNamedCredential(v) || v.Source == flow.FromCaller && rootOf(v).Name == Cookie
}

func rootOf(v *flow.Value) *flow.Value {
	for v.Parent() != nil {
		v = v.Parent()
	}
	return v
}

var sessionTable = naming.New(`session|token|api_?key|credential`)

var (
	handshakeName = naming.New(`^(?i:(relay_?)?state|nonce|ticket)$`)
	mailedTable   = naming.New(`reset|invit|verif|confirm|magic|activation|recovery`)
)

// isHandshakeKey reports whether a predicate finds a pending step, before sign-in, by a random value that was
// handed out and has come back: through the identity provider, or in a link that was mailed.
func (l *Prover) isHandshakeKey(e *statement.Execution, v *statement.Variant, predicate *confine.KeyPredicate) bool {
	if !e.Anonymous || predicate.Role != confine.Key {
		return false
	}
	if t := predicate.Ref.Table; mailedTable.MatchString(t.Name) && t.HoldsUUID(predicate.Column) && l.Truth(l.Load(&l.authenticated)) == flow.No {
		return true
	}
	return l.Holds(v.Values[predicate.Param], func(v *flow.Value) bool {
		return v.Source == flow.FromCaller && handshakeName.MatchString(v.Name)
	})
}

var bearerHeader = naming.New(`(?i)^(x-)?(authorization|api-?key|(auth|access|api)-?token)$`)

// isSessionKey reports whether a predicate finds a session by the ID that a cookie or header carries, or any
// row by a piece of the request's bearer credential.
func (l *Prover) isSessionKey(v *statement.Variant, predicate *confine.KeyPredicate) bool {
	value := v.Values[predicate.Param]
	if predicate.Role == confine.Owner || value.Has&flow.FromCaller == 0 {
		return false
	}
	if predicate.Role == confine.Key && sessionTable.MatchString(predicate.Ref.Table.Name) {
		return l.Holds(value, isCarriedCredential)
	}
	sources := l.sources(value, true)
	return len(sources) > 0 && !slices.ContainsFunc(sources, func(v *flow.Value) bool {
		for v.Parent() != nil && v.Parent().Parent() != nil {
			v = v.Parent()
		}
		return !isCarriedCredential(v) || !bearerHeader.MatchString(v.Name)
	})
}

// Names of some of a request's sources.
const (
	PathParameter = "path parameter"
	Cookie        = "cookie"
	Header        = "header"
)

func readsSessions(e *statement.Execution) bool {
	return len(e.Variants) > 0 && slices.ContainsFunc(e.Variants[0].Verdict().Refs, func(ref *confine.Ref) bool { return sessionTable.MatchString(ref.Table.Name) })
}
