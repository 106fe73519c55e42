package models

import (
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/statement"
)

// Authorizer is how models report what bears on identity and access. A model says what a call does,
// and the Authorizer decides what that proves.
type Authorizer interface {
	// Executed is told of each statement that runs.
	Executed(run *statement.Execution)
	// Cached is told that a statement runs only where a look-up in a cache has missed.
	Cached(lookedUp *flow.Value, loader *statement.Execution)
	// Recalled is told of what a cache returns, which the server has put there.
	Recalled(c *interp.Call, hit *flow.Value)
	// Shared is told of a value that is kept with the request, for later handlers to read.
	Shared(value *flow.Value)
	// HeaderSet is told that the program overwrites a header of the request.
	HeaderSet(name string, value *flow.Value)
	// EnteredTool is told that a request has reached a tool or its middleware.
	EnteredTool()
	// TokenAccepted is told that a library has verified the caller's bearer token.
	TokenAccepted()
	// SignatureChecked is told that the values are signed with the key wherever success holds.
	SignatureChecked(at interp.Site, success, key *flow.Value, signed ...*flow.Value)
	// Claimed is told of the IDs by which a caller who is signing in says who they are.
	Claimed(c *interp.Call, ids ...*flow.Value)
	// SecretsCompared is told of a comparison in constant time.
	SecretsCompared(at interp.Site, equal, a, b *flow.Value)
	// Tested is told of a type assertion or a look-up of the form "v, ok :=".
	Tested(at interp.Site, subject, result *flow.Value)
	// Defaulted is told that a fallback replaces a value that is zero. It returns the condition that the value is kept.
	Defaulted(at interp.Site, value, fallback *flow.Value) *flow.Value
	// Called is told of each call that has no model, with its result.
	Called(o OpaqueCall, result *flow.Value)

	// Claims returns the claims of a token that the program parses.
	Claims() *flow.Value
	// IdentityFrom returns the identity that a call with no model yields, or nil.
	IdentityFrom(o OpaqueCall) *flow.Value
	// SessionUnder returns the identity that a shared map holds under a key, or nil.
	SessionUnder(key *flow.Value) *flow.Value
	// UnseenValue returns what a context holds under a key that no known code has set.
	UnseenValue(holder *flow.Value, name string, mayBeAbsent bool) *flow.Value
	// NamesIdentity reports whether a callee is named like one that returns who the caller is.
	NamesIdentity(c *interp.Call) bool
	// NamesServers reports whether a key or a getter is named like something that middleware provides.
	NamesServers(name string) bool
	// NamesSecret reports whether a field is named like one that holds a credential.
	NamesSecret(name string) bool
	// IsCredential reports whether a value is one by which callers prove who they are.
	IsCredential(v *flow.Value) bool
	// IsKeyring reports whether a shared map, with entries of the type, says whose a key is.
	IsKeyring(entry *program.Type, key *flow.Value) bool
	// SurelyAuthenticated reports whether the caller has been authenticated on every path to here.
	SurelyAuthenticated() bool
}

// OpaqueCall is a call whose body is not interpreted.
type OpaqueCall struct {
	*interp.Call
	Nature
	// Inputs are the arguments as they stand now, without contexts.
	Inputs  []*flow.Value
	Has     flow.Origin
	Context *flow.Value
}

// Nature is what a callee's name suggests about it.
type Nature struct {
	// Logs marks logging, metrics and tracing, which no caller sees.
	Logs bool
	// Exits marks a call that never returns.
	Exits bool
	// Waits marks a call that may wait for goroutines.
	Waits bool
	// Converts marks a call whose result is its arguments in another form.
	Converts bool
	// Standard marks the standard library, which knows nothing of identity.
	Standard bool
	// Fills marks a call that stores its inputs in a pointer argument or in its receiver.
	Fills bool
	// Gets marks a getter.
	Gets bool
}

// These match the qualified names of the calls that log, and of those that only convert their arguments.
var (
	LoggingPackage    = naming.New(`^(log|log/slog|expvar|runtime/\w+)\.|zap|zerolog|/logr\.|logrus|opentelemetry|opencensus|dd-trace|newrelic|prometheus|sentry|/[cgkxz]?log\.|hclog|statsd`)
	ConvertingPackage = naming.New(`^(strings|strconv|bytes|fmt|path|net/url|net/mail|encoding/\w+|regexp|slices|maps|unicode/\w+|html|bufio|io|mime/\w+|sort|database/sql)\.|uuid\.|ulid\.|/xid\.|ksuid\.|typeid|pgtype\.|/pq\.|/lo\.|/cast\.|/null\.|gjson\.|snowflake\.|bson|wrapperspb\.|structpb\.|/ptr\.|/pointer\.`)
)
