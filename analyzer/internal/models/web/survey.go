package web

import (
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// inferredRouters are the routers that have no model, and are known by how the program calls them.
type inferredRouters struct {
	// owners are their packages, or the program's own interfaces that only other code implements.
	owners map[string]bool
	// types are those that routes are added to.
	types map[string]bool
}

func inferred(e *models.Env) *inferredRouters { return models.StateOf[inferredRouters](&e.Memos) }

// FindRouters finds the code outside the program that is given a function beside a path.
func FindRouters(e *models.Env) {
	found := inferred(e)
	found.owners, found.types = map[string]bool{}, map[string]bool{}
	modelled := map[string]bool{}
	for _, name := range e.Listed(models.Routing) {
		modelled[packageOf(name)] = true
	}
	described := routeDescriptions(e.Program)
	for _, fn := range e.Program.Funcs {
		for in := range fn.Instrs {
			if c := e.Describe(fn, in); c != nil && len(c.Args) > 1 && registersRoute(e, c, described) {
				if owner := ownerOf(e, c); owner != "" && !modelled[owner] && !models.LoggingPackage.MatchString(c.Name) {
					found.owners[owner], found.types[c.ArgType(0).Base().Name] = true, true
				}
			}
		}
	}
	delete(found.types, "")
}

// IsInferredRouting reports whether a call may register something with a router that has no model.
func IsInferredRouting(e *models.Env, c *interp.Call) bool {
	found := inferred(e)
	if len(found.owners) == 0 || !found.owners[ownerOf(e, c)] {
		return false
	}
	for i := range c.Args {
		if i > 0 && isGivenFunction(e, c, i) {
			return found.types[c.ArgType(0).Base().Name]
		}
	}
	return false
}

// routeDescriptions returns the structs of libraries in which the program sets a method and a path.
func routeDescriptions(p *program.Program) map[string]bool {
	fields := map[[2]string]bool{}
	described := map[string]bool{}
	for _, fn := range p.Funcs {
		for in := range fn.Instrs {
			if t := fn.Package.Type(in.Of).Base(); in.Op == ir.FieldAddr && t.Decl == nil && (in.Name == "Method" || in.Name == "Path") {
				fields[[2]string{t.Name, in.Name}] = true
				described[t.Name] = t.Name != "" && fields[[2]string{t.Name, "Method"}] && fields[[2]string{t.Name, "Path"}]
			}
		}
	}
	return described
}

// registeringName matches the calls that add a route, and unmistakableName those that nothing else is called.
var (
	registeringName  = naming.New(`^((?i:get|post|put|patch|delete|head|options)(Func)?|Any|All|Handle(r|Func|rFunc)?|Method(Func)?|Route|Register|Mount|Add(Route)?)$`)
	unmistakableName = naming.New(`^(GET|POST|PUT|PATCH|DELETE|Post|Patch)$`)
)

func registersRoute(e *models.Env, c *interp.Call, described map[string]bool) bool {
	var path, text, function, servesHTTP bool
	for i := 1; i < len(c.Args); i++ {
		t := c.ArgType(i)
		if operand := c.Instr.Args[i]; operand < 0 && t.Kind == ir.String {
			path = path || models.IsPattern(c.Frame.Func.Consts[^operand].Text)
		}
		path = path || described[t.Base().Name]
		text = text || t.Kind == ir.String
		function = function || isGivenFunction(e, c, i)
		servesHTTP = servesHTTP || strings.HasPrefix(t.Name, "net/http.Handler") || len(t.Params) > 1 && t.Params[0].Name == responseWriter
	}
	named := registeringName.MatchString(c.Method)
	// A builder takes its handler in a later call.
	builds := path && len(c.Args) == 2 && strings.ToUpper(c.Method) == c.Method && named
	return servesHTTP && (path || named && len(c.Args) > 2) || path && function && named || text && function && unmistakableName.MatchString(c.Method) || builds
}

// isGivenFunction reports whether an argument may be a handler, by its type or by what is boxed for it.
func isGivenFunction(e *models.Env, c *interp.Call, i int) bool {
	if t := c.ArgType(i); !models.IsAny(t) {
		return mayBeFunction(t)
	}
	box := e.Definition(c.Frame.Func, c.Instr.Args[i])
	return mayBeFunction(c.ArgType(i)) || box != nil && box.Op == ir.Box && c.Frame.Func.Package.Type(box.Of).Underlying().Kind == ir.Signature
}

// mayBeFunction reports whether an argument of the type can be a handler, or a list of them.
func mayBeFunction(t *program.Type) bool {
	if t.IsList() {
		t = t.Elem
	}
	// An interface with no methods that has been given a name stands for functions of any signature.
	return models.IsHandlerLike(t) && !strings.Contains(program.ShortName(t.Name), "Option") || models.IsAny(t) && strings.Contains(t.Name, ".")
}

// ownerOf names the code outside the program that a call goes to. It is empty for the standard library.
func ownerOf(e *models.Env, c *interp.Call) string {
	switch {
	case c.Func != nil:
		return ""
	case c.Recv != nil && c.Recv.Decl != nil:
		if len(e.Program.Implementers(c.Recv)) > 0 {
			return ""
		}
		return c.Recv.Name
	}
	if host, _, nested := strings.Cut(c.Name, "/"); !nested || !strings.Contains(host, ".") {
		return ""
	}
	return packageOf(c.Name)
}

// packageOf returns the import path in a qualified name, whose last element may have a version as in "yaml.v3".
func packageOf(name string) string {
	for i := strings.LastIndexByte(name, '/') + 1; i+1 < len(name); i++ {
		if name[i] == '.' && (name[i+1] != 'v' || i+2 == len(name) || name[i+2] < '0' || name[i+2] > '9') {
			return name[:i]
		}
	}
	return name
}
