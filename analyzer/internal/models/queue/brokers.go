package queue

import (
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/trace"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// broker is a library that hands jobs to workers by a topic.
type broker struct {
	path string
	// publishes and subscribes are the names of the methods that give it a job, and a worker.
	publishes, subscribes []string
	// matches reports whether a worker's pattern takes a topic.
	matches func(pattern, topic string) bool
}

const (
	riverPath = "github.com/riverqueue/river"
	asynqPath = "github.com/hibiken/asynq"
	natsPath  = "github.com/nats-io/nats.go"
)

var (
	river = &broker{
		path: riverPath, matches: func(pattern, topic string) bool { return pattern == topic },
		publishes: strings.Fields("Insert InsertTx InsertMany InsertManyTx InsertManyFast InsertManyFastTx"),
	}
	asynq = &broker{
		path: asynqPath, matches: func(pattern, topic string) bool { return strings.HasPrefix(topic, pattern) },
		publishes: strings.Fields("Enqueue EnqueueContext"), subscribes: strings.Fields("Handle HandleFunc Run Start"),
	}
	nats = &broker{
		path: natsPath, matches: matchesSubject,
		publishes:  strings.Fields("Publish PublishAsync PublishMsg PublishMsgAsync Request RequestMsg RequestWithContext RequestMsgWithContext"),
		subscribes: strings.Fields("Subscribe QueueSubscribe Consume"),
	}
	brokers = []*broker{river, asynq, nats}
)

// subscriber is a worker, with the pattern of its topics if that is known.
type subscriber struct {
	fn      *program.Func
	pattern string
	known   bool
}

func (x *index) findBrokerEnds(e *models.Env, fn *program.Func, c *interp.Call) {
	i := slices.IndexFunc(brokers, func(b *broker) bool { return strings.HasPrefix(c.Name, b.path) })
	if i < 0 || c.Recv == nil {
		return
	}
	b := brokers[i]
	if slices.Contains(b.publishes, c.Method) {
		x.publishers[b] = append(x.publishers[b], fn)
	}
	if !slices.Contains(b.subscribes, c.Method) || len(c.Args) < 2 {
		return
	}
	var s subscriber
	if topic := c.Instr.Args[1]; topic < 0 && fn.Consts[^topic].Kind == ir.StringConst {
		s.pattern, s.known = fn.Consts[^topic].Text, true
	}
	for _, operand := range c.Instr.Args[1:] {
		if s.fn = functionIn(e, fn, operand); s.fn != nil {
			x.subscribers[b] = append(x.subscribers[b], s)
			return
		}
	}
}

// functionIn returns the function that an operand is, wraps or has as its method for jobs, or nil.
func functionIn(e *models.Env, fn *program.Func, operand ir.Operand) *program.Func {
	if operand < 0 {
		if c := fn.Consts[^operand]; c.Kind == ir.FuncConst {
			return e.Program.Func(c.Text)
		}
		return nil
	}
	in := e.Definition(fn, operand)
	switch {
	case in == nil:
		return nil
	case in.Op == ir.Closure || in.Op == ir.Bind:
		return e.Program.Func(in.Name)
	case in.Op == ir.Box && fn.Package.Type(in.Of).Base().Decl != nil:
		method, _ := fn.Package.Type(in.Of).Base().Decl.Method("ProcessTask")
		return e.Program.Func(method.Func)
	case in.Op != ir.Box && in.Op != ir.Copy && in.Op != ir.Call:
		return nil
	}
	for _, arg := range in.Args {
		if inner := functionIn(e, fn, arg); inner != nil {
			return inner
		}
	}
	if in.Op == ir.Call && fn.Package.Type(in.Type).Kind == ir.Signature {
		return e.Program.Func(in.Name + "$1")
	}
	return nil
}

// publish runs the workers that take a topic. If none is known to, a lone worker whose topics are not
// known does. A job that no worker of the program's takes has left it.
func (b *broker) publish(e *models.Env, c *interp.Call, topic string, payload *flow.Value, message func(*program.Type) *flow.Value) {
	if e.Request == nil {
		return
	}
	var takers, unknown []subscriber
	for _, s := range indexOf(e).subscribers[b] {
		if !s.known {
			unknown = append(unknown, s)
		} else if b.matches(s.pattern, topic) {
			takers = append(takers, s)
		}
	}
	if len(takers) == 0 && len(unknown) == 1 {
		takers = unknown
	}
	if len(takers) == 0 {
		e.Record(&trace.Response{Moment: e.Now(c.Site), Value: payload, To: trace.Outside})
	}
	for _, s := range takers {
		work(e, s.fn, func() {
			start(e, c.Site, s.fn, func(t *program.Type) *flow.Value {
				if strings.HasPrefix(t.Base().Name, b.path) {
					return message(t)
				}
				return nil
			})
		})
	}
}

// riverJobOf returns the type of the arguments that a function works on, or nil if it is no worker.
func riverJobOf(fn *program.Func) *program.Type {
	params := models.ParamTypes(fn)
	if len(params) != 2 || !models.IsContext(params[0]) || !params[1].Is(riverPath+".Job") || len(params[1].Base().Args) != 1 ||
		program.ShortName(fn.Name) != "Work" && calledDirectly(fn) {
		return nil
	}
	return params[1].Base().Args[0].Base()
}

// calledDirectly reports whether a function is a helper of another, which a library does not call.
func calledDirectly(fn *program.Func) bool {
	return slices.ContainsFunc(fn.Callers, func(caller *program.Func) bool { return caller.Calls(fn.Name) })
}

func addRiver(t models.Table) {
	t.AddAs(models.Relaying, riverPath+".Client", strings.Join(river.publishes, " "), func(e *models.Env, c *interp.Call) *flow.Value {
		jobs := []*flow.Value{c.Arg(len(c.Args) - 2)}
		if strings.Contains(c.Method, "Many") {
			jobs = nil
			for _, params := range e.AllElements(c.Last()) {
				jobs = append(jobs, e.FieldOf(params, "Args"))
			}
		}
		for _, job := range jobs {
			for _, args := range e.Alternatives(job) {
				if args.Kind != flow.Boxed {
					continue
				}
				payload := e.Snapshot(args)
				river.publish(e, c, args.Type.Base().Name, payload, func(*program.Type) *flow.Value {
					return e.NewObject("job", flow.With(flow.Unknown(), "Args", payload))
				})
			}
		}
		return c.Yield()
	})
}

// envelope is the Model of a job whose topic and payload are read by methods. They are its contents.
type envelope struct{}

func (envelope) IsModel() {}

// Call implements models.Object.
func (envelope) Call(_ *models.Env, c *interp.Call) *flow.Value {
	switch c.Method {
	case "Type", "Subject":
		return c.Arg(0).Args[0]
	case "Payload", "Data":
		return c.Arg(0).Args[1]
	}
	return c.Yield()
}

func addAsynq(t models.Table) {
	t.Add(asynqPath, "NewTask NewTaskWithHeaders", func(e *models.Env, c *interp.Call) *flow.Value {
		return flow.Modelled(envelope{}, c.Arg(0), e.Snapshot(c.Arg(1)))
	})
	t.AddAs(models.Relaying, asynqPath+".Client", strings.Join(asynq.publishes, " "), func(e *models.Env, c *interp.Call) *flow.Value {
		for _, task := range e.Alternatives(c.Arg(len(c.Args) - 2)) {
			if task.Model == (envelope{}) {
				asynq.publish(e, c, e.PatternOf(task.Args[0]), task.Args[1], func(*program.Type) *flow.Value { return task })
			}
		}
		return c.Yield()
	})
}

func addNATS(t models.Table) {
	publishes := func(e *models.Env, c *interp.Call) *flow.Value {
		first := 1
		if models.IsContext(c.ArgType(1)) {
			first = 2
		}
		subject, data := c.Arg(first), e.Snapshot(c.Arg(first+1))
		if strings.Contains(c.Method, "Msg") {
			subject, data = e.FieldOf(subject, "Subject"), e.Snapshot(e.FieldOf(subject, "Data"))
		}
		nats.publish(e, c, e.PatternOf(subject), data, func(t *program.Type) *flow.Value {
			if t.Kind == ir.Interface {
				return flow.Modelled(envelope{}, subject, data)
			}
			return e.NewObject("message", flow.With(flow.With(flow.Unknown(), "Subject", subject), "Data", data))
		})
		return c.Yield()
	}
	for _, owner := range []string{".Conn", ".JetStream", ".JetStreamContext", "/jetstream.JetStream", "/jetstream.Publisher"} {
		t.AddAs(models.Relaying, natsPath+owner, strings.Join(nats.publishes, " "), publishes)
	}
}

// matchesSubject matches a subject of NATS, in which "*" stands for one word and ">" for the rest.
func matchesSubject(pattern, subject string) bool {
	wanted, words := strings.Split(pattern, "."), strings.Split(subject, ".")
	for i, want := range wanted {
		if i == len(words) || want != "*" && want != ">" && want != words[i] {
			return false
		}
		if want == ">" {
			return true
		}
	}
	return len(wanted) == len(words)
}
