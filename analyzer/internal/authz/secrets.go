package authz

import (
	"slices"
	"unicode"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/causes"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/credentials"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/origins"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Secrets that the program compares or verifies in Go.

// comparesSecret handles the equality of something that the caller sent with a secret: a row's, which
// opens that row, or the server's own, which marks an operator.
func (p *Prover) comparesSecret(condition, secret, shown *flow.Value) bool {
	if shown.Has&flow.FromCaller == 0 {
		return false
	}
	at := p.siteOf(condition)
	if p.ComparedSetting(at, secret, shown, flow.True) {
		return true
	}
	if p.isKeyedDigest(secret) && p.Holds(shown, credentials.IsNamed) {
		p.ComparedSecrets(at, flow.True, secret, shown)
		return true
	}
	solid := false
	for _, column := range p.Sources(secret, true) {
		strength := credentials.Secrecy(column)
		if strength == conventions.None {
			p.mayBeDrawn(at, column, shown)
			continue
		}
		known := Fact{Kind: KnowsSecret, Site: at, condition: p.Flag()}
		if source, plain := statement.PlainSource(column); strength == conventions.Guess && plain {
			known.Doubt = p.doubtAboutColumn(causes.Secret, source.Ref.Table, source.Column, statement.ColumnOfValue(column).Execution)
		}
		p.recordSecret(known, column)
		if solid = true; p.Holds(shown, credentials.IsCarried) {
			// What a credential says of itself, such as a tenant in its prefix, is as good as the secret.
			p.recordThrough(known, shown)
			p.Authenticate()
		}
	}
	return solid
}

// isKeyedDigest reports whether a value is made from a hash of something with a secret of the server's in it.
func (p *Prover) isKeyedDigest(v *flow.Value) (found bool) {
	hashed := false
	p.Search(v, flow.FromUnknown, func(v *flow.Value) bool {
		hashed = hashed || v.IsDigest()
		found = found || hashed && isServers(v) && p.namesServerSecret(v, flow.Zero)
		return !found
	})
	return found
}

// mayBeDrawn records that a stranger has shown the text of a row's column. That is a secret if the program
// only ever stores random values there.
func (p *Prover) mayBeDrawn(at interp.Site, column, shown *flow.Value) {
	source, plain := statement.PlainSource(column)
	if !plain || p.SurelyAuthenticated() || shown.Has&flow.FromRow != 0 {
		return
	}
	if t := source.Ref.Table; t.Owned() && t.Role(source.Column) == ownership.None && t.MayBeRandom(source.Column) {
		doubt := p.doubtAboutColumn(causes.RandomColumn, t, source.Column, statement.ColumnOfValue(column).Execution)
		p.recordSecret(Fact{Kind: KnowsSecret, Site: at, condition: p.Flag(), Doubt: doubt}, column)
	}
}

// ComparedSetting records that a credential is compared with a secret of the server's own, if it is.
func (p *Prover) ComparedSetting(at interp.Site, secret, shown, equal *flow.Value) bool {
	if !isServers(secret) || !p.Holds(shown, credentials.IsNamed) && !p.namesServerSecret(secret, shown) {
		return false
	}
	p.Promote(at, Derived, equal)
	p.recordThrough(Fact{Kind: KnowsSecret, Site: at, condition: p.here(equal)}, shown)
	return true
}

// isServers reports whether a value comes from the server's own settings, or may.
func isServers(v *flow.Value) bool {
	return v.Has&(origins.Untrusted|flow.FromPrincipal) == 0 && v.Has&flow.FromUnknown != 0
}

// namesServerSecret reports whether a setting is named like a secret. A mere "key" is one only to a header.
func (p *Prover) namesServerSecret(setting, shown *flow.Value) bool {
	least := conventions.Fact
	if p.Holds(shown, func(v *flow.Value) bool { return v.Whole().Name == models.HeaderName }) {
		least = conventions.Guess
	}
	return slices.ContainsFunc(p.Names(setting), func(name string) bool {
		return unicode.IsLetter(rune(name[0])) && conventions.Credential.Of(name) >= least
	})
}

// ComparedSecrets records a comparison in constant time, by which a program shows that one side is secret.
// It vouches for all that was signed, unless the caller can make both sides.
func (p *Prover) ComparedSecrets(at interp.Site, equal, a, b *flow.Value) {
	both := flow.NewList(a, b)
	if !p.holdsKey(both) {
		return
	}
	p.recordSecret(Fact{Kind: KnowsSecret, basis: Modelled, Site: at, condition: p.here(equal)}, both)
	if isServers(a) && b.Has&flow.FromCaller != 0 || isServers(b) && a.Has&flow.FromCaller != 0 {
		p.Promote(at, Modelled, equal)
	}
}

// Signed records that a signature over the values is verified with a key wherever success holds. A
// stored key makes its row a credential, and one that the caller sent proves nothing.
func (p *Prover) Signed(at interp.Site, success, key *flow.Value, values ...*flow.Value) {
	if key.Has&flow.FromCaller != 0 && !p.holdsKey(key) {
		return
	}
	if len(p.Readers(key, true)) > 0 {
		p.Authenticate()
	}
	p.recordSecret(Fact{Kind: KnowsSecret, basis: Modelled, Site: at, condition: p.here(success)}, flow.NewList(append(values, key)...))
}

// holdsKey reports whether a value is made of more than constants and what the caller sent.
func (p *Prover) holdsKey(v *flow.Value) (found bool) {
	p.Search(v, flow.FromUnknown, func(v *flow.Value) bool {
		isLeaf := v.Kind == flow.Symbol || v.Kind == flow.Derived && v.Has&flow.FromCaller == 0 || v.Kind == flow.Native
		found = found || isLeaf && (v.Has&flow.FromCaller == 0 || v.Source == flow.FromRow)
		return !found && v.Source != flow.FromCaller
	})
	return found
}

// MayVerify records that a call which is given a stored secret and the caller's input may verify the one
// by the other. It is sure to if it is a password library's.
func (p *Prover) MayVerify(g Gate, sure bool, success *flow.Value, args []*flow.Value) {
	for _, arg := range args {
		if arg.Kind == flow.Record || arg.Has&flow.FromRow == 0 || !sure && !p.Holds(arg, func(v *flow.Value) bool { return credentials.Secrecy(v) != conventions.None }) {
			continue
		}
		known := Fact{Kind: KnowsSecret, basis: Modelled, Site: g.Site, condition: p.here(success)}
		if !sure {
			known.Doubt = p.doubtAboutCall(causes.UnfollowedCall, g)
		}
		p.recordSecret(known, arg)
	}
}

// MaySign records that a call which is not followed may verify a signature over the values.
func (p *Prover) MaySign(g Gate, success *flow.Value, values []*flow.Value) {
	p.recordThrough(Fact{Kind: KnowsSecret, Site: g.Site, condition: p.here(success), Doubt: p.doubtAboutCall(causes.UnfollowedCall, g)}, values...)
}

// recordSecret attaches a KnowsSecret to all that a value is made of. A secret may be a member of a
// document in a column.
func (p *Prover) recordSecret(known Fact, v *flow.Value) {
	p.recordThrough(known, v)
	for _, source := range p.Sources(v, true) {
		if statement.ColumnOfValue(source) != nil && source.Parent() != nil {
			p.attach(known, false, []*flow.Value{source.Whole()})
		}
	}
}

// SignsWith is told of the key of a signature, which shows the columns that it is made from to be secret.
func (p *Prover) SignsWith(key *flow.Value) {
	for _, column := range p.ColumnsIn(key) {
		p.Attach(column, credentials.SigningKey{})
	}
}
