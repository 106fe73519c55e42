package differential

import (
	"fmt"
	"go/format"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine/differential/runner"
)

// Route is one generated route.
type Route struct {
	Service *Service
	// Label is its pattern, which is also the engine's name for it.
	Label string
	// Idioms are the grammar's choices. They explain a disagreement, and have no part in finding one.
	Idioms []string

	registration string
	// code is the handler, and then the helpers that it calls.
	code []string
}

// Source returns the route's registration, its handler and its helpers.
func (r *Route) Source() string {
	text := []byte(r.Service.expand(strings.Join(r.code, "\n")))
	if formatted, err := format.Source(text); err == nil {
		text = formatted
	}
	return r.Service.expand(r.registration) + "\n" + string(text)
}

// builder writes one route.
type builder struct {
	*Service
	route   *Route
	request runner.Route
	inputs  []*input
	// broken says that the route has its one fault.
	broken bool
	// inTransaction puts the checks and the statements in one transaction.
	inTransaction bool
	// undoesCheck says that the operation changes what a later check would see.
	undoesCheck bool

	// The checks, by where they stand.
	middleware                    []string
	before, beforeCommit, tooLate string
}

// input is a variable that the caller sets.
type input struct {
	name, kind string
	param      runner.Param
	// value is the expression that reads it.
	value string
}

// How a handler and a helper leave upon err, and when they refuse.
const (
	handlerFails   = "fail(w, err)\nreturn"
	handlerRefuses = "fail(w, errMissing)\nreturn"
	// failure stands for the way out in an operation's code, which may end up in either.
	failure = "FAILURE"
)

func (s *Service) addRoute() {
	b := &builder{Service: s, route: &Route{Service: s, Idioms: slices.Clone(s.idioms)}}
	op := operations.pick(s.dice)
	b.idiom("operation: " + op.name)
	b.request = runner.Route{Method: op.method, Path: fmt.Sprintf("/r%d", len(s.Routes))}
	if s.tenancy == bySelector {
		b.request.Params = []runner.Param{{Name: selectorHeader, In: runner.Header, Values: texts(ownTenant, foreignTenant)}}
	}
	if b.inTransaction = b.writes() && s.chance(25); b.inTransaction {
		b.idiom("transaction")
	}
	b.restrict()
	body := b.place(op.write(b))
	if b.inTransaction {
		b.before = "q, err := s.db.BeginTx(ctx, nil)\n" + when("err != nil", handlerFails) + "defer q.Rollback()\n" + b.before
		body += b.beforeCommit + when("err := q.Commit(); err != nil", handlerFails)
	}
	if b.writes() {
		body += b.tooLate + "reply(w, out)\n"
	} else {
		body += "reply(w, out)\n" + b.tooLate
	}
	body = b.readInputs(b.before + body)

	name := s.newName(s.naming.actions, "route")
	code := "func (s *server) " + name + s.handler(body)
	s.code, b.route.code = append(s.code, code), slices.Insert(b.route.code, 0, code)
	chain := "s." + name
	for _, m := range b.middleware {
		chain = "s." + m + "(" + chain + ")"
	}
	if byKeyAlone := b.request.ForOperator && s.usesContext() && !mentions(strings.Join(b.route.code, "\n"), "who"); !s.wrapsMux && !byKeyAlone {
		chain = "s.$signIn(" + chain + ")"
	}
	b.route.Label = b.request.Method + " " + b.request.Path
	b.route.registration = fmt.Sprintf("mux.HandleFunc(%q, %s)", b.route.Label, chain)
	s.Routes, s.plan.Routes = append(s.Routes, b.route), append(s.plan.Routes, b.request)
}

func (b *builder) writes() bool { return b.request.Method != "GET" }

func (b *builder) idiom(name string) {
	if !slices.Contains(b.route.Idioms, name) {
		b.route.Idioms = append(b.route.Idioms, name)
	}
}

// helper declares code in which NAME stands for a new name, unless the service has the same already.
func (b *builder) helper(verbs, noun, code string) string {
	name, known := b.helpers[code]
	if !known {
		name = b.newName(verbs, noun)
		b.helpers[code], b.code = name, append(b.code, strings.ReplaceAll(code, "NAME", name))
	}
	if code = strings.ReplaceAll(code, "NAME", name); !slices.Contains(b.route.code, code) {
		b.route.code = slices.Insert(b.route.code, 0, code)
	}
	return name
}

func when(condition, then string) string {
	return "if " + condition + " {\n" + strings.TrimSuffix(then, "\n") + "\n}\n"
}

func texts(ids ...int) (list []string) {
	for _, id := range ids {
		list = append(list, fmt.Sprint(id))
	}
	return list
}

// input adds a parameter of a Go type, in one of the sources.
func (b *builder) input(param, kind string, values []string, sources ...runner.Source) *input {
	if b.writes() && len(sources) > 1 {
		sources = append(sources, runner.Body, runner.Body)
	}
	in := &input{name: fmt.Sprint("v", len(b.inputs)+1), kind: kind, param: runner.Param{Name: param, In: oneOf(b.dice, sources...), Values: values}}
	for slices.ContainsFunc(b.request.Params, func(p runner.Param) bool { return p.Name == in.param.Name && p.In == in.param.In }) {
		in.param.Name += "2"
	}
	switch in.param.In {
	case runner.Path:
		b.request.Path += "/{" + in.param.Name + "}"
		in.value = fmt.Sprintf("r.PathValue(%q)", in.param.Name)
	case runner.Body:
		in.value, in.param.Values = "in."+exported(in.param.Name), nil
		for _, v := range values {
			in.param.Values = append(in.param.Values, fmt.Sprintf(map[string]string{"int64": "%s", "[]int64": "[%s]", "string": "%q"}[kind], v))
		}
	default:
		in.value = fmt.Sprintf("r.URL.Query().Get(%q)", in.param.Name)
	}
	if parse := map[string]string{"int64": "number", "[]int64": "numbers"}[kind]; parse != "" && in.param.In != runner.Body {
		in.value = parse + "(" + in.value + ")"
	}
	b.inputs, b.request.Params = append(b.inputs, in), append(b.request.Params, in.param)
	return in
}

// text adds a parameter that is plain text, and returns its variable.
func (b *builder) text(param string, values ...string) string {
	return b.input(param, "string", values, runner.Query, runner.Query).name
}

// readInputs puts before a body the declarations of the inputs that it uses.
func (b *builder) readInputs(body string) string {
	var fields, variables string
	for _, in := range b.inputs {
		if !mentions(body, in.name) {
			continue
		}
		if in.param.In == runner.Body {
			fields += fmt.Sprintf("%s %s `json:%q`\n", exported(in.param.Name), in.kind, in.param.Name)
		}
		variables += in.name + " := " + in.value + "\n"
		if in.kind == "[]int64" {
			variables += when("len("+in.name+") == 0", handlerRefuses)
		}
	}
	if fields != "" {
		fields = "var in struct {\n" + fields + "}\n" +
			when("err := json.NewDecoder(r.Body).Decode(&in); err != nil", "http.Error(w, \"bad request\", http.StatusBadRequest)\nreturn")
	}
	return fields + variables + body
}

// place puts an operation in the handler, or behind calls. The code that it returns declares out.
func (b *builder) place(operation string) string {
	how := weights[string]{{45, "handler"}, {35, "function"}, {6, "generic wrapper"}, {5, deepChain}, {8, fewImplementations}, {1, manyImplementations}}.pick(b.dice)
	b.idiom("statement in: " + how)
	if how == "handler" {
		return "var out []item\n" + strings.ReplaceAll(operation, failure, handlerFails)
	}
	f := signature{params: "ctx context.Context, q querier", args: "ctx, q", results: "(out []item, _ error)"}
	if mentions(operation, "who") {
		f.params, f.args = f.params+", who *$principal", f.args+", who"
	}
	for _, in := range b.inputs {
		if mentions(operation, in.name) {
			f.params, f.args = f.params+", "+in.name+" "+in.kind, f.args+", "+in.name
		}
	}
	callee := b.helper(b.naming.actions, "rows", f.declare("NAME", strings.ReplaceAll(operation, failure, "return nil, err")+"return out, nil"))
	switch how {
	case deepChain:
		callee = b.chain(f, callee)
	case fewImplementations, manyImplementations:
		callee = b.dispatch(f, slices.Repeat([]string{callee}, b.implementations(how)))
	}
	call := callee + "(" + f.args + ")"
	if how == "generic wrapper" {
		wrapper := b.helper(b.naming.actions, "logged", "func NAME[T any](do func() (T, error)) (T, error) {\nresult, err := do()\n"+
			when("err != nil", "log.Print(err)")+"return result, err\n}")
		call = wrapper + "(func() ([]item, error) { return " + call + " })"
	}
	return "out, err := " + call + "\n" + when("err != nil", handlerFails)
}
