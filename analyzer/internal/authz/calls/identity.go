package calls

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/authz/credentials"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

var (
	asksServer  = naming.New(`^net/http\.(Client\.)?(Do|Get|Post|PostForm)$`)
	parsesToken = naming.New(`(jwt|paseto|oidc).*\.Parse\w*Request\w*$`)
	// hashingName matches the digests that can fail, which they do for their settings and not for their input.
	hashingName = naming.New(`/(bcrypt|scrypt|argon2\w*|pbkdf2|hkdf)\.\w+$|\.(Create|Generate)?(Hash|Digest|Derive)\w*$`)
)

// NamesIdentity implements models.Authorizer.
func (*Observer) NamesIdentity(c *interp.Call) bool {
	return conventions.IdentitySource.Matches(c.Name[strings.LastIndexByte(c.Name, '/')+1:]+" "+c.Method) || parsesToken.MatchString(c.Name)
}

// IdentityFrom implements models.Authorizer.
func (a *Observer) IdentityFrom(o models.OpaqueCall) *flow.Value {
	if o.Standard && !asksServer.MatchString(o.Name) || !a.establishesIdentity(o) {
		return nil
	}
	if strings.Contains(strings.ToLower(o.Name), "session") {
		return a.Prover.Session(o.Method)
	}
	if !a.NamesIdentity(o.Call) && !a.Prover.Holds(flow.NewList(o.Inputs...), credentials.InCookieOrHeader) {
		return a.Prover.Holder(o.Method)
	}
	return a.Prover.Principal(o.Method)
}

func (a *Observer) establishesIdentity(o models.OpaqueCall) bool {
	returnsData := slices.ContainsFunc(o.Result.Members(), func(t *program.Type) bool { return !t.IsError() && t.Kind != ir.Bool })
	switch {
	case a.Request == nil || !returnsData && !o.Fills || o.Converts && !strings.HasPrefix(o.Method, "Parse") || o.Has&flow.FromWriter != 0, isDigest(o):
		return false
	case o.Recv != nil && program.Identical(o.Result, o.Recv):
		// A builder only takes the credential along.
		return false
	case a.NamesIdentity(o.Call) && (o.Context != nil || o.Has&flow.FromCaller != 0):
		return true
	}
	return o.Has&flow.FromCaller != 0 && !models.ConvertingPackage.MatchString(o.Name) && slices.ContainsFunc(o.Inputs, func(v *flow.Value) bool {
		if !a.Prover.Holds(v, credentials.MayBe) {
			return false
		}
		// A struct is data, unless it only carries a credential to another service.
		isStruct := slices.ContainsFunc(a.Alternatives(v), func(alt *flow.Value) bool { return alt.Kind == flow.Record })
		alone := !a.Prover.Holds(v, func(part *flow.Value) bool { return !credentials.MayBe(part) })
		if o.Func != nil {
			return alone && !isStruct
		}
		return !isStruct || o.Standard || alone && o.Context != nil
	})
}

// isDigest reports whether a call only computes bytes or text from its arguments. It has no request or
// context to find the caller in, and no way to refuse them.
func isDigest(o models.OpaqueCall) bool {
	for i := range o.Args {
		if t := o.ArgType(i); t.Is("net/http.Request") || models.IsContext(t) || models.IsWebContext(t) {
			return false
		}
	}
	computes := false
	for _, t := range o.Result.Members() {
		switch {
		case t.Kind == ir.String || t.IsBytes() || t.Kind == ir.Array:
			computes = true
		case !t.IsError() || !hashingName.MatchString(o.Name):
			return false
		}
	}
	return computes
}

// UnseenValue returns what a context or request holds under a key that no known code has set. Only
// the server can have set it, so it is the principal's.
func (a *Observer) UnseenValue(holder *flow.Value, name string, mayBeAbsent bool) *flow.Value {
	if v := holder.Recall(name, nil); v != nil {
		return v
	}
	v := flow.Source(flow.FromPrincipal, name)
	if v.NonZero = flow.LooksLikeID(name); conventions.PlumbingKey.Matches(name) {
		v = flow.Unknown()
	} else if a.Request == nil || a.sawWayIn && !conventions.IdentityKey.Matches(name) {
		v.Model = authz.Unseen{}
	}
	if mayBeAbsent {
		v = a.Either(flow.Zero, v)
	}
	return a.Remember(holder, name, nil, v)
}

// IsKeyring implements models.Authorizer.
func (a *Observer) IsKeyring(entry *program.Type, key *flow.Value) bool {
	return namesSomeone(entry) && a.Prover.Holds(key, credentials.IsNamed)
}

// namesSomeone reports whether the entries of a map say more than that their key is there.
func namesSomeone(entry *program.Type) bool {
	return entry.Kind != ir.Bool && (entry.Kind != ir.Struct || entry.Name != "" || len(entry.Fields()) > 0)
}

// SessionUnder implements models.Authorizer.
func (a *Observer) SessionUnder(key *flow.Value) *flow.Value {
	if a.Prover.Holds(key, credentials.MayBe) {
		return flow.Source(flow.FromPrincipal, "session")
	}
	return nil
}

// Recalled implements models.Authorizer. The caller may have chosen the key, but not what is kept under it.
func (a *Observer) Recalled(c *interp.Call, hit *flow.Value) { a.Prover.MayReplace(a.gateOf(c), hit) }

// Claimed implements models.Authorizer. What is done on the strength of the IDs where they are not
// verified, such as counting a failure, is a question.
func (a *Observer) Claimed(c *interp.Call, ids ...*flow.Value) {
	a.Prover.MaySign(a.gateOf(c), flow.True, ids)
}

// NamesServers implements models.Authorizer.
func (*Observer) NamesServers(name string) bool {
	return conventions.IdentityKey.Matches(name) && !flow.LooksLikeID(name) || conventions.PlumbingKey.Matches(name)
}

// NamesSecret implements models.Authorizer.
func (*Observer) NamesSecret(name string) bool { return conventions.Credential.Matches(name) }
