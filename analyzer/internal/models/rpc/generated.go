package rpc

import (
	"go/token"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// Registration returns the model of a generated function that registers a service, or nil. Such a
// function has no fixed name, so it is known by its name's form and its types.
func Registration(c *interp.Call) models.Model {
	if c.Recv != nil || !strings.HasPrefix(c.Method, "Register") && !strings.HasPrefix(c.Method, "New") {
		return nil
	}
	named := func(prefix, suffix string) bool {
		return strings.HasPrefix(c.Method, prefix) && strings.HasSuffix(c.Method, suffix)
	}
	switch first := c.ArgType(0); {
	case c.Func != nil && !c.Func.Generated():
	case named("Register", "HandlerServer") && c.ArgType(1).Is(grpcGateway+".ServeMux"):
		return registersGateway
	case named("Register", "HandlerClient") && c.ArgType(1).Is(grpcGateway+".ServeMux"):
		// These routes only call a gRPC server.
		return models.Succeeds
	case c.Func != nil:
		if c.Method == "NewExecutableSchema" {
			return servesGraphQL
		}
	case named("Register", "Server") && (first.Is(grpc+".Server") || first.Is(grpc+".ServiceRegistrar")):
		return registersGRPCService
	case named("New", "Handler") && len(c.Args) == 2 && c.ArgType(1).IsList() && c.ArgType(1).Elem.Is(connect+".HandlerOption"):
		return servesConnectService
	case strings.HasPrefix(c.Method, "New") && isServerConstructor(c):
		return servesService
	}
	return nil
}

// Registered handles a call of generated code that registers a service. It returns nil for any other.
func Registered(e *models.Env, c *interp.Call) *flow.Value {
	if register := Registration(c); register != nil {
		return register(e, c)
	}
	return nil
}

// proceduresOf returns the methods of an argument whose interface is named after a service, with the
// suffix. Their full names start with a protobuf package, which only the descriptor tells.
func proceduresOf(e *models.Env, c *interp.Call, arg int, suffix string) (procedures []*procedure) {
	iface := c.ArgType(arg)
	service := strings.TrimSuffix(program.ShortName(iface.Name), suffix)
	for _, m := range iface.Methods {
		if !token.IsExported(m.Name) {
			continue
		}
		if p := newProcedure(e, service+"/"+m.Name, flow.Something("procedure"), interp.BoundMethod(c.Arg(arg), iface, m.Name)); p != nil {
			procedures = append(procedures, p)
		}
	}
	return procedures
}

// withClosures returns a function and the literals inside it, in the order of the source.
func withClosures(e *models.Env, fn *program.Func) []*program.Func {
	all := []*program.Func{fn}
	for n := 1; ; n++ {
		inner := e.Program.Func(fn.Name + "$" + strconv.Itoa(n))
		if inner == nil {
			return all
		}
		all = append(all, withClosures(e, inner)...)
	}
}

func addOpenAPI(t models.Table) {
	for _, runtime := range []string{"github.com/oapi-codegen/runtime", "github.com/deepmap/oapi-codegen/pkg/runtime"} {
		for name, value := range map[string]int{
			"BindStyledParameter": 3, "BindStyledParameterWithLocation": 4, "BindStyledParameterWithOptions": 2, "BindStringToObject": 0,
		} {
			t.Add(runtime, name, func(e *models.Env, c *interp.Call) *flow.Value {
				bindParameter(e, c.Arg(value+1), c.Arg(value))
				return c.Yield()
			})
		}
		t.Add(runtime, "BindQueryParameter BindQueryParameterWithOptions BindRawQueryParameter", func(e *models.Env, c *interp.Call) *flow.Value {
			bindParameter(e, c.Arg(5), e.Keyed(e.CurrentRequest().Parameters, c.Arg(3)))
			return c.Yield()
		})
		t.Add(runtime, "JSONMarshalWrite", models.Writes(func(e *models.Env, c *interp.Call) *flow.Value {
			return flow.New(flow.Derived, c.Method, e.Input(c.Arg(1)))
		}))
		t.Add(runtime, "BindForm BindMultipart", func(e *models.Env, c *interp.Call) *flow.Value {
			e.Decode(c.Arg(0), e.CurrentRequest().Parameters, models.JSONTags)
			return c.Yield()
		})
	}
}

// bindParameter stores a value in the variable that an interface addresses. An optional parameter's
// variable is itself a pointer.
func bindParameter(e *models.Env, target, value *flow.Value) {
	if target = e.Resolve(target); target.Kind == flow.Boxed && target.Type.Elem.Kind == ir.Pointer {
		value = e.Select(value, e.NewObject("", value), flow.Zero)
	}
	e.Write(target.Unboxed(), value)
}
