package opaque

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// The ways by which data leaves the process through a call that has no model.

var (
	standardExit = naming.New(`^(os\.WriteFile|io/ioutil\.WriteFile|os\.File\.Write\w*|net/smtp\.\S+|net/http\.(Client\.)?(Do|Get|Post|PostForm)|` +
		`net/http\.RoundTripper\.RoundTrip|net\.\w*Conn\.Write\w*|net/rpc\.Client\.\w+|os/exec\.Command\w*)$`)
	// standardOpening matches the calls that return a writer to somewhere outside.
	standardOpening = naming.New(`^(os\.(Root\.)?(Create|CreateTemp|OpenFile)|io/ioutil\.TempFile|net/smtp\.Client\.Data|net\.(Dialer\.)?Dial\w*|crypto/tls\.Dial\w*|os/exec\.Cmd\.StdinPipe)$`)
	sendingName     = naming.New(`Send|Publish|Produce|Upload|Notify|Deliver|Broadcast|Emit|^Post|^PutObject|^Write(File|Message|JSON)`)
	// judgingName matches the calls that only say whether their input is in order, or keep it for the process itself.
	judgingName    = naming.New(`(?i)authori[sz]|allow|check|enforce|permi|polic|valid|verif|compare|match|assert|require|crypt|argon|otp|lock|limit|cache|redis|valkey|session|metric|observ|trac(e|ing)`)
	lookingName    = naming.New(`^(Get|Head|Stat|Describe|List|Load|Lookup|Find|Fetch|Exists|Resolve|Wait|Acquire|New|Dial|Connect|Open)`)
	buildingName   = naming.New(`^(Set|Add|Append|With|Insert|Push|Put$|Attach|Store$|Delete$|Remove$)`)
	removingName   = naming.New(`^(Remove|Delete)`)
	clientName     = naming.New(`(Client|Conn|Connection)$`)
	respondingName = naming.New(`^(Write|Fprint|Copy|Serve|Execute)|^(Error|NotFound|Redirect|Encode)$`)
)

// outsideWriter is the name of a writer that is not the response.
const outsideWriter = "file"

// writes records what a call is given beside a writer.
func writes(e *models.Env, o models.OpaqueCall) {
	inputs := slices.Clone(o.Inputs)
	if strings.HasPrefix(o.Name, "fmt.") {
		for _, operand := range e.AllElements(o.Last()) {
			if text := e.ErrorText(operand); text != operand {
				inputs = append(inputs, text)
			}
		}
	}
	sent := flow.NewList(inputs...)
	var elsewhere, answers bool
	e.Walk(sent, flow.FromWriter, func(v *flow.Value) bool {
		if v.Source == flow.FromWriter && v.Parent() == nil {
			elsewhere, answers = elsewhere || v.Name == outsideWriter, answers || v.Name != outsideWriter
		}
		return !answers && v.Has&flow.FromWriter != 0
	})
	if elsewhere && !answers {
		e.Record(&trace.Response{Moment: e.Now(o.Site), Value: sent, To: trace.Outside})
		return
	}
	e.Respond(o.Site, sent)
	copiesResponse(e, o, sent)
	if e.Request != nil && o.Func == nil && (o.Standard || strings.HasPrefix(o.Method, "Write")) && respondingName.MatchString(o.Method) {
		e.Store(&e.Request.Answered, flow.True)
	}
}

// responseCopies are the buffers that a library copies the response to.
type responseCopies struct{ buffers []*flow.Value }

// copiesResponse adds what is sent to each buffer that has been given to a library beside the response.
func copiesResponse(e *models.Env, o models.OpaqueCall, sent *flow.Value) {
	if e.Request == nil {
		return
	}
	copies := models.StateOf[responseCopies](&e.Request.Families)
	if buffer, wrapped := bufferOf(e, o); buffer != nil && !wrapped && o.Func == nil && o.Recv != nil && len(o.Result.Members()) == 0 {
		copies.buffers = append(copies.buffers, buffer)
		return
	}
	data := slices.DeleteFunc(slices.Clone(sent.Args), func(v *flow.Value) bool { return v.Has&flow.FromWriter != 0 || v.IsConstant() })
	for _, buffer := range copies.buffers {
		if len(data) > 0 {
			e.Update(buffer, func(old *flow.Value) *flow.Value { return flow.New(flow.Derived, o.Method, append(data, old)...) })
		}
	}
}

// exports records the data that a call may send out of the process.
func exports(e *models.Env, o models.OpaqueCall) {
	if e.Request == nil || o.Func != nil || o.Has&(flow.FromRow|flow.FromHeap) == 0 {
		return
	}
	leaves := o.Name != "" && !o.Converts && (sendingName.MatchString(o.Method) || o.Context != nil && mayAct(o))
	if o.Standard {
		leaves = standardExit.MatchString(o.Name) && !isConsole(o.Inputs[0])
	}
	if leaves {
		sent := sending(e, o)
		e.Record(&sent)
	} else if !o.Standard && !o.Converts && isForEffect(e, o) && mayAct(o) {
		e.Record(&trace.Handover{Response: sending(e, o)})
	}
}

func sending(e *models.Env, o models.OpaqueCall) trace.Response {
	return trace.Response{Moment: e.Now(o.Site), Value: flow.NewList(contentOf(o)...), To: trace.Outside}
}

// isForEffect reports whether a call does something with its arguments, other than compute or build from them.
func isForEffect(e *models.Env, o models.OpaqueCall) bool {
	if o.Fills && !takesArgumentsIn(o) && !strings.HasPrefix(o.Method, "Put") || removingName.MatchString(o.Method) {
		return false
	}
	for i := range o.Args {
		// What comes with methods of the library's choosing is there to be called.
		if t := o.ArgType(i); (i > 0 || o.Recv == nil) && len(t.Methods) > 0 && strings.Contains(t.Name, "/") && t.Decl == nil {
			return false
		}
	}
	results := o.Result.Members()
	canFail := len(results) > 0 && results[len(results)-1].IsError()
	if o.Recv == nil {
		return len(results) == 0 || canFail && len(results) == 1
	}
	return len(o.Inputs) > 1 && (len(results) == 0 || canFail) && (!isLocal(e, o) || clientName.MatchString(o.Recv.Base().Name))
}

// isLocal reports whether the calling function has made the receiver itself. Such an object keeps what it is given.
func isLocal(e *models.Env, o models.OpaqueCall) bool {
	if o.Frame == nil || len(o.Instr.Args) == 0 {
		return false
	}
	made := e.Definition(o.Frame.Func, o.Instr.Args[0])
	return made != nil && (made.Op == ir.Call || made.Op == ir.Extract || made.Op == ir.Alloc)
}

// contentOf returns what a call sends. Its client's settings and the address only say where that goes, unless
// the caller has chosen the server.
func contentOf(o models.OpaqueCall) []*flow.Value {
	inputs := o.Inputs
	if o.Recv != nil && len(inputs) > 1 {
		inputs = inputs[1:]
	}
	if !strings.HasPrefix(o.Name, "net/http.") {
		return inputs
	}
	if last := inputs[len(inputs)-1]; last.Kind == flow.Derived && strings.HasPrefix(last.Name, "NewRequest") {
		inputs = last.Args
	}
	content := slices.DeleteFunc(slices.Clone(inputs), func(v *flow.Value) bool { return !startsWithCallers(v) })
	if o.Method == "Get" {
		return content
	}
	return append(content, inputs[len(inputs)-1])
}

func startsWithCallers(text *flow.Value) bool {
	for text.Kind == flow.Concat {
		text = text.Args[0]
	}
	return text.Source == flow.FromCaller
}

// isConsole reports whether a file is the standard output or error, which are logs.
func isConsole(file *flow.Value) bool { return file.Name == "Stdout" || file.Name == "Stderr" }

// mayAct reports whether a call may hand data to another service: it neither judges its input nor looks
// something up by it. One that also takes a context is taken to.
func mayAct(o models.OpaqueCall) bool {
	results := o.Result.Members()
	if slices.ContainsFunc(results, func(t *program.Type) bool { return t.Kind == ir.Bool || models.IsContext(t) }) ||
		slices.ContainsFunc(o.Inputs, func(v *flow.Value) bool { return v.Kind == flow.Closure }) {
		return false
	}
	for i := range o.Args {
		if o.ArgType(i).IsError() {
			return false
		}
	}
	return !judgingName.MatchString(o.Name[strings.LastIndexByte(o.Name, '/')+1:]) && !lookingName.MatchString(o.Method)
}

// opened returns the writer that a call opens for the request, or nil.
func opened(e *models.Env, o models.OpaqueCall) *flow.Value {
	if e.Request == nil || !o.Standard || !standardOpening.MatchString(o.Name) {
		return nil
	}
	writer := flow.Source(flow.FromWriter, outsideWriter)
	writer.NonZero = true
	return writer
}

// bufferPart is where a library's writer keeps the address of the buffer that it writes to.
const bufferPart = "(buffer)"

// bufferOf returns the buffer that a call's writer ends in, and whether a library's writer lies between. It is nil if there is none.
func bufferOf(e *models.Env, o models.OpaqueCall) (buffer *flow.Value, wrapped bool) {
	for i, arg := range o.Args {
		arg = e.Resolve(arg).Unboxed()
		if buffer = arg.Recall(bufferPart, nil); buffer != nil {
			return buffer, true
		}
		if o.ArgType(i).Name == "io.Writer" && (arg.Kind == flow.Object || arg.Kind == flow.Pointer) {
			return arg, false
		}
	}
	return nil, false
}

// writesThrough adds a call's data to the buffer behind its writer. What the call returns writes there too.
func writesThrough(e *models.Env, o models.OpaqueCall, data *flow.Value) {
	buffer, wrapped := bufferOf(e, o)
	if buffer == nil || o.Func != nil || o.Has&flow.FromWriter != 0 || isShared(e, buffer) {
		return
	}
	if data.Recall(bufferPart, nil) == nil && data.Kind != flow.Symbol {
		e.Remember(data, bufferPart, nil, buffer)
	}
	if (wrapped || !o.Fills || takesArgumentsIn(o)) && o.Has&origins != 0 {
		e.Update(buffer, func(old *flow.Value) *flow.Value { return flow.New(flow.Derived, o.Method, old, data) })
	}
}
