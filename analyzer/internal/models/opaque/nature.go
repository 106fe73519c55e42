package opaque

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

var (
	convertingName = naming.New(`^(Must)?(Parse|From[A-Z]|To[A-Z]|String$|Ptr$|Int(32|64)?$)`)
	fillingName    = naming.New(`Unmarshal|Decode|Encode$|Scan|^[SF]scan|^Parse|Bind|^Load|^Read|^Process|Var$|VarP$|^As$|^Copy|Populate|^Set(String|Bytes)?$|^Add$|^Write|^Execute|^Store$|^Claims$|^Put|^Convert$|^Render$`)
	waitingName    = naming.New(`(?i)wait|^Acquire$`)
	gettingName    = naming.New(`^(Get|Require|MustGet|Default)`)
)

// natures holds the nature of each callee that has been met.
type natures struct{ byName map[string]models.Nature }

func natureOf(e *models.Env, c *interp.Call) models.Nature {
	key := c.Name + " " + c.Method
	state := models.StateOf[natures](&e.Memos)
	n, ok := state.byName[key]
	if ok {
		return n
	}
	external := c.Func == nil && c.Name != "" && (c.Recv == nil || c.Recv.Base().Decl == nil)
	host, _, nested := strings.Cut(c.Name, "/")
	n = models.Nature{
		Logs:     external && models.LoggingPackage.MatchString(c.Name),
		Standard: external && (!nested || !strings.Contains(host, ".")) && c.Name[0] != '.',
		Fills:    fillingName.MatchString(c.Method),
		Waits:    waitingName.MatchString(c.Method),
		Gets:     gettingName.MatchString(c.Method),
	}
	n.Exits = n.Logs && (strings.HasPrefix(c.Method, "Fatal") || strings.HasPrefix(c.Method, "Panic")) && len(c.Result.Members()) == 0
	n.Converts = external && models.ConvertingPackage.MatchString(c.Name) || convertingName.MatchString(c.Method) && !e.Authorizer.NamesIdentity(c)
	if state.byName == nil {
		state.byName = map[string]models.Nature{}
	}
	state.byName[key] = n
	return n
}
