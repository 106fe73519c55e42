package opaque

import (
	"path"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// origins are those that a value keeps through any call.
const origins = flow.FromCaller | flow.FromPrincipal | flow.FromRow

func isShared(e *models.Env, object *flow.Value) bool {
	return e.Request != nil && object.Predates(e.Request.Start)
}

// fill stores the call's data in the memory that its arguments address: in any that its name suggests
// it fills, and in every variable that is still empty.
func fill(e *models.Env, o models.OpaqueCall, data *flow.Value) {
	if !o.Fills && o.Has&origins == 0 {
		return
	}
	for i, arg := range o.Args {
		switch {
		case i == 0 && o.Recv != nil:
			fillReceiver(e, o, data)
		case i == len(o.Args)-1 && o.Variadic():
			for n, element := range e.AllElements(arg) {
				fillArgument(e, o, element, o.ArgType(i).Elem, e.Part(data, flow.Position(int64(n))))
			}
		default:
			fillArgument(e, o, arg, o.ArgType(i), data)
		}
	}
}

// fillReceiver lets a library's object keep what it is given.
func fillReceiver(e *models.Env, o models.OpaqueCall, data *flow.Value) {
	target := e.Resolve(o.Args[0]).Unboxed()
	given := flow.NewList(o.Inputs[min(1, len(o.Inputs)):]...).Has&origins != 0
	builds := given && !o.Standard && !slices.ContainsFunc(o.Result.Members(), func(t *program.Type) bool {
		return !t.IsError() && t.Kind != ir.Bool && !program.Identical(t, o.Recv)
	})
	switch {
	case isShared(e, target):
	case target.Kind == flow.Derived:
		if strings.HasPrefix(o.Method, "Write") || builds && e.Request != nil && o.Context == nil && (buildingName.MatchString(o.Method) || len(o.Result.Members()) == 0 && isLocal(e, o)) && target.Model == nil && o.Result != o.Recv {
			e.Write(target, written(o, data))
		}
	case target.Kind != flow.Object && target.Kind != flow.Pointer, o.Recv.Kind != ir.Pointer, o.Method == "Bind", o.Recv.Is("net/http.Request"):
	case o.Fills, builds && target.Kind == flow.Object && e.Read(target).Kind != flow.Record && e.Request != nil:
		e.Write(target, written(o, data))
	}
}

func fillArgument(e *models.Env, o models.OpaqueCall, arg *flow.Value, t *program.Type, data *flow.Value) {
	if arg = e.Resolve(arg); o.Fills && isDestination(o, arg, t) && t.Kind == ir.Interface && t.Name != "io.Writer" {
		for _, destination := range e.Destinations(arg) {
			fillAddress(e, o, destination, t, data)
		}
		return
	}
	fillAddress(e, o, arg, t, data)
}

func fillAddress(e *models.Env, o models.OpaqueCall, arg *flow.Value, t *program.Type, data *flow.Value) {
	target := arg.Unboxed()
	if target.Kind != flow.Object && target.Kind != flow.Pointer || isShared(e, target) || t.Is("net/http.Request") {
		return
	}
	if named := o.Fills && isDestination(o, arg, t); !named && (o.Standard || t.Name == "io.Writer" || e.Read(target) != flow.Zero) {
		return
	}
	if arg.Kind != flow.Boxed {
		arg = flow.Box(arg, t)
	}
	if data.Source == flow.FromPrincipal || len(arg.Type.Base().Fields()) == 0 || !decodeInto(e, o, arg) {
		e.Write(target, written(o, data))
	}
}

// decodeInto fills a struct field by field, if the call has one source and that is a part of the
// request or a struct that the program has encoded. It reports whether it has.
func decodeInto(e *models.Env, o models.OpaqueCall, target *flow.Value) bool {
	content := e.Snapshot(target)
	source := soleSource(e, slices.DeleteFunc(slices.Clone(o.Inputs), func(v *flow.Value) bool { return e.Snapshot(v) == content }))
	switch {
	case source == nil:
		return false
	case source.Kind == flow.Symbol && source.Source == flow.FromCaller:
	case isRequest(source):
		source = e.Request.Body
	case source.Kind == flow.Record && len(source.Args) == 2:
		if !slices.ContainsFunc(target.Type.Base().Fields(), func(f program.Field) bool { return f.Name == source.Name }) {
			return false
		}
		e.Update(target.Unboxed(), func(old *flow.Value) *flow.Value { return copied(e.State, target.Type.Base(), old, source) })
		return true
	default:
		return false
	}
	e.Decode(target, source, tagsOf(o))
	return true
}

// copied returns old with each field that a record has set taken from that.
func copied(s *flow.State, t *program.Type, old, record *flow.Value) *flow.Value {
	for _, f := range t.Fields() {
		if v := s.Part(record, f.Name); v != flow.Zero {
			old = flow.With(old, f.Name, v)
		}
	}
	return old
}

func isRequest(v *flow.Value) bool {
	return v != nil && v.Kind == flow.Record && v.Name == models.ContextField
}

// soleSource returns the one value that some inputs are made from, through readers and decoders, or nil.
func soleSource(e *models.Env, inputs []*flow.Value) *flow.Value {
	const maxLayers = 8
	for range maxLayers {
		var sources []*flow.Value
		for _, input := range inputs {
			if input = e.Input(input); input.Has&origins != 0 {
				sources = append(sources, input)
			}
		}
		if len(sources) != 1 {
			return nil
		}
		if kind := sources[0].Kind; kind != flow.Derived && kind != flow.Converted {
			return sources[0]
		}
		inputs = sources[0].Args
	}
	return nil
}

var formatName = naming.New(`^(yaml|toml|xml|msgpack|cbor|bson|schema|form)$`)

// tagsOf returns the struct tags that a decoder reads, which are mostly named after its package.
func tagsOf(o models.OpaqueCall) []string {
	name, _, _ := strings.Cut(strings.TrimPrefix(path.Base(o.Name), "go-"), ".")
	if formatName.MatchString(name) {
		return []string{name}
	}
	return models.JSONTags
}

// written returns what a call leaves in a destination. Encoding one value piece by piece leaves just
// that value, however many pieces there are.
func written(o models.OpaqueCall, data *flow.Value) *flow.Value {
	if data.Kind == flow.Converted && len(data.Args) == 2 && o.Method == "Encode" {
		return flow.New(flow.Converted, o.Method, data.Args[1])
	}
	return data
}

// isDestination reports whether an argument of a call that fills something looks like what it fills.
func isDestination(o models.OpaqueCall, arg *flow.Value, t *program.Type) bool {
	switch {
	case takesArgumentsIn(o):
		return false
	case t.IsBytes(), strings.HasPrefix(o.Method, "Execute"), o.Method == "Encode", o.Method == "Render", o.Method == "Convert":
		return t.Name == "io.Writer" || t.IsBytes() && (arg == o.Args[0] && (o.Method == "Encode" || o.Method == "Decode") || strings.HasPrefix(o.Method, "Read"))
	}
	return true
}

// takesArgumentsIn reports whether a call that fills something replaces the content of none of its arguments.
func takesArgumentsIn(o models.OpaqueCall) bool {
	return o.Method == "Set" || o.Method == "Add" || o.Method == "Store" || strings.HasPrefix(o.Method, "Write")
}

var receivingName = naming.New(`^(Read|Receive|Recv|NextReader$)`)

// received is the model of a read from a connection that was made from the response, as a websocket
// is. Each read yields a new message of the caller's. The result is nil for any other call.
func received(e *models.Env, o models.OpaqueCall) *flow.Value {
	if e.Request == nil || o.Func != nil || o.Has&flow.FromWriter == 0 || !receivingName.MatchString(o.Method) || o.Method == "ReadFrom" ||
		slices.ContainsFunc(o.Inputs, func(v *flow.Value) bool { return v.Name == outsideWriter }) {
		return nil
	}
	message := flow.Source(flow.FromCaller, "socket message")
	if last := e.Resolve(o.Last()); len(o.Args) > 1 && last.Unboxed().Kind == flow.Object && e.Input(last).Has&flow.FromWriter == 0 {
		e.Decode(last, message, models.JSONTags)
	}
	return resultOf(o, func(t *program.Type) *flow.Value {
		if t.IsError() || t.Kind == ir.Int {
			return flow.Unknown()
		}
		return message
	})
}
