package models

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// nature is what a callee's name suggests about it.
type nature struct {
	// logs marks logging, metrics and tracing, which no caller sees.
	logs bool
	// exits marks a call that never returns.
	exits bool
	// converts marks a call whose result is its arguments in another form.
	converts bool
	// standard marks the standard library, which knows nothing of identity.
	standard bool
	// fills marks a call that stores its inputs in a pointer argument or in its receiver.
	fills bool
	// gets marks a getter.
	gets bool
	// identifies marks a call that returns who the caller is.
	identifies bool
	// polices marks a call that is named like an access check.
	polices bool
}

var (
	loggingPackage    = naming.New(`^(log|log/slog|expvar|runtime/\w+)\.|zap|zerolog|logrus|opentelemetry|opencensus|dd-trace|newrelic|prometheus|sentry|/log\.|hclog|statsd`)
	convertingPackage = naming.New(`^(strings|strconv|bytes|fmt|path|net/url|net/mail|encoding/\w+|regexp|slices|maps|unicode/\w+|html|bufio|io|mime/\w+|sort|database/sql)\.|uuid\.|ulid\.|/xid\.|ksuid\.|typeid|pgtype\.|/pq\.|/lo\.|/cast\.|/null\.|gjson\.|snowflake\.|bson|wrapperspb\.|structpb\.|/ptr\.|/pointer\.`)
	convertingName    = naming.New(`^(Must)?(Parse|From[A-Z]|To[A-Z]|String$|Ptr$|Int(32|64)?$)`)
	fillingName       = naming.New(`Unmarshal|Decode|Encode$|Scan|^Parse|Bind|^Load|^Read|^Process|Var$|VarP$|^As$|^Copy|Populate|^Set$|^Add$|^Write|^Execute|^Store$|^Claims$|^Put|^Convert$|^Render$`)
	gettingName       = naming.New(`^(Get|Require|MustGet|Default)`)
	identifyingName   = naming.New(`(?i)session|claims|principal|identity|authenticat|currentuser|verify|introspect|(user|tenant|token|subject|auth|jwt)[\w.]*from`)
	asksServer        = naming.New(`^net/http\.(Client\.)?(Do|Get|Post|PostForm)$`)
	parsesToken       = naming.New(`(jwt|paseto|oidc).*\.Parse\w*Request\w*$`)
	policingName      = naming.New(`(?i)authori[sz]|allow|^can[A-Z]?|^may|check|^require|access|permi|enforce|member|^owns|owner|guard|polic|^has`)
)

func (e *Env) natureOf(c *interp.Call) nature {
	key := c.Name + " " + c.Method
	n, ok := e.natures[key]
	if ok {
		return n
	}
	external := c.Func == nil && c.Name != "" && (c.Recv == nil || c.Recv.Base().Decl == nil)
	host, _, nested := strings.Cut(c.Name, "/")
	n = nature{
		logs:       external && loggingPackage.MatchString(c.Name),
		standard:   external && (!nested || !strings.Contains(host, ".")) && c.Name[0] != '.',
		fills:      fillingName.MatchString(c.Method),
		gets:       gettingName.MatchString(c.Method),
		identifies: identifyingName.MatchString(c.Name[strings.LastIndexByte(c.Name, '/')+1:]+c.Method) || parsesToken.MatchString(c.Name),
		polices:    policingName.MatchString(c.Method),
	}
	n.exits = n.logs && (strings.HasPrefix(c.Method, "Fatal") || strings.HasPrefix(c.Method, "Panic")) && len(c.Result.Members()) == 0
	n.converts = external && convertingPackage.MatchString(c.Name) || convertingName.MatchString(c.Method) && !n.identifies
	e.natures[key] = n
	return n
}
