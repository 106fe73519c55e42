package models

import (
	"net/textproto"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
)

// maxRepeat bounds strings.Repeat.
const maxRepeat = 256

func addText(t table) {
	for name, f := range map[string]func(string) string{
		"strings.TrimSpace": strings.TrimSpace, "strings.ToLower": strings.ToLower, "strings.ToUpper": strings.ToUpper,
		"net/http.CanonicalHeaderKey": textproto.CanonicalMIMEHeaderKey,
	} {
		t[name] = entry{model: formats(func(r *flow.Renderer, a []*flow.Value) string { return f(r.Text(a[0])) })}
	}
	for name, f := range map[string]func(string, string) string{
		"TrimPrefix": strings.TrimPrefix, "TrimSuffix": strings.TrimSuffix,
		"Trim": strings.Trim, "TrimLeft": strings.TrimLeft, "TrimRight": strings.TrimRight,
	} {
		t.add("strings", name, formats(func(r *flow.Renderer, a []*flow.Value) string { return f(r.Text(a[0]), r.Text(a[1])) }))
	}
	for name, f := range map[string]func(string, string) bool{
		"HasPrefix": strings.HasPrefix, "HasSuffix": strings.HasSuffix, "Contains": strings.Contains,
	} {
		t.add("strings", name, func(e *Env, c *interp.Call) *flow.Value {
			part, ok := e.Constant(c.Arg(1))
			if !ok {
				return nil
			}
			return e.Map(c.Arg(0), func(v *flow.Value) *flow.Value {
				if text, ok := e.Constant(v); ok {
					return flow.Bool(f(text, part))
				}
				return flow.Once(v, name+" "+part, func() *flow.Value { return flow.New(flow.Derived, name, v, c.Arg(1)) })
			})
		})
	}
	t.add("strings", "Replace ReplaceAll", formats(replace))
	t.add("strings", "Split SplitSeq Fields FieldsSeq", splitConstant)
	t.add("strings", "Join", formats(join))
	t.add("strings", "Repeat", formats(repeat))
	t.add("strconv", "Itoa FormatInt FormatUint", formats(func(r *flow.Renderer, a []*flow.Value) string { return r.Decimal(a[0]) }))
	t.add("github.com/lib/pq", "QuoteIdentifier", returns(0))
	t.add("fmt", "Sprintf", func(e *Env, c *interp.Call) *flow.Value {
		return e.sprintf(c.Arg(0), e.printed(c.Site, c.Arg(0), c.Arg(1)))
	})
	t.add("fmt", "Sprint", func(e *Env, c *interp.Call) *flow.Value { return e.sprint(c.Arg(0)) })
	t.add("fmt", "Sprintln", func(e *Env, c *interp.Call) *flow.Value { return e.sprintln(c.Arg(0)) })
	t.add("fmt", "Appendf", func(e *Env, c *interp.Call) *flow.Value {
		return flow.Joined(e.Snapshot(c.Arg(0)), e.sprintf(c.Arg(1), c.Arg(2)))
	})
	t.add(pgx+".Identifier", "Sanitize", func(e *Env, c *interp.Call) *flow.Value {
		return flow.Formatted("Join", join, e.Current(c.Arg(0)), flow.Text("."))
	})
	t.add("fmt", "Fprintln", writes(func(e *Env, c *interp.Call) *flow.Value { return e.sprintln(c.Arg(1)) }))
	t.add("fmt", "Fprintf", writes(func(e *Env, c *interp.Call) *flow.Value { return e.sprintf(c.Arg(1), c.Arg(2)) }))
	t.add("fmt", "Fprint", writes(func(e *Env, c *interp.Call) *flow.Value { return e.sprint(c.Arg(1)) }))
	t.add("io", "WriteString", writes(secondArgument))
	for _, buffer := range []string{"strings.Builder", "bytes.Buffer"} {
		t.add(buffer, "WriteString Write", writes(secondArgument))
		t.add(buffer, "WriteByte WriteRune", writes(character))
		t.add(buffer, "String Bytes", func(e *Env, c *interp.Call) *flow.Value { return e.Read(c.Arg(0)) })
		t.add(buffer, "Len", func(e *Env, c *interp.Call) *flow.Value {
			return flow.New(flow.Length, "", e.Read(c.Arg(0)), e.Read(c.Arg(0)))
		})
		t.add(buffer, "Grow", succeeds)
		t.add(buffer, "Reset", func(e *Env, c *interp.Call) *flow.Value {
			e.Write(c.Arg(0), flow.Zero)
			return flow.Zero
		})
	}
	t.add("bytes", "NewBuffer NewBufferString", func(e *Env, c *interp.Call) *flow.Value {
		return e.NewObject("", e.Snapshot(c.Arg(0)))
	})
}

func formats(format flow.Format) model {
	return func(e *Env, c *interp.Call) *flow.Value {
		args := make([]*flow.Value, len(c.Args))
		for i, arg := range c.Args {
			args[i] = e.Current(arg)
		}
		return e.rememberedEach(c.Name, args, func(args []*flow.Value) *flow.Value {
			v := flow.Formatted(c.Method, format, args...)
			v.NonZero = args[0].NonZero && args[0].Kind == flow.Symbol
			return v
		})
	}
}

func replace(r *flow.Renderer, a []*flow.Value) string {
	limit := int64(-1)
	if len(a) > 3 {
		limit, _ = r.Number(a[3])
	}
	text, old, replacement := r.Text(a[0]), r.Text(a[1]), r.Text(a[2])
	if strings.Count(text, old) > maxRepeat {
		return r.Hole(a[0])
	}
	return strings.Replace(text, old, replacement, int(limit))
}

func join(r *flow.Renderer, a []*flow.Value) string {
	elements, _ := r.Spread(a[0])
	var parts []string
	for _, element := range elements {
		if r.Decide(element) != nil {
			parts = append(parts, r.Text(element))
		}
	}
	return strings.Join(parts, r.Text(a[1]))
}

func repeat(r *flow.Renderer, a []*flow.Value) string {
	n, known := r.Number(a[1])
	if !known {
		n = 1
	}
	return strings.Repeat(r.Text(a[0]), int(min(max(n, 0), maxRepeat)))
}

func (e *Env) operands(list *flow.Value) []*flow.Value {
	operands := e.elements(list)
	for i, operand := range operands {
		if operand.Has&flow.FromHeap != 0 {
			operands = append([]*flow.Value(nil), operands...)
			operands[i] = e.Snapshot(operand)
		}
	}
	return operands
}

func (e *Env) sprint(list *flow.Value) *flow.Value {
	return flow.Formatted("Sprint", func(r *flow.Renderer, a []*flow.Value) string {
		var b strings.Builder
		for _, operand := range a {
			b.WriteString(r.Text(operand))
		}
		return b.String()
	}, e.operands(list)...)
}

func (e *Env) sprintln(list *flow.Value) *flow.Value {
	return flow.Formatted("Sprintln", func(r *flow.Renderer, a []*flow.Value) string {
		return join(r, []*flow.Value{flow.NewList(a...), flow.Text(" ")}) + "\n"
	}, e.operands(list)...)
}

// splitConstant returns the pieces of constant text, or nil.
func splitConstant(e *Env, c *interp.Call) *flow.Value {
	text, textKnown := e.Constant(c.Arg(0))
	separator, known := e.Constant(c.Arg(1))
	if !textKnown || !known || text == "" {
		return nil
	}
	pieces := strings.Fields(text)
	if strings.HasPrefix(c.Method, "Split") {
		pieces = strings.Split(text, separator)
	}
	if len(pieces) > maxRepeat {
		return nil
	}
	var list []*flow.Value
	for _, piece := range pieces {
		list = append(list, flow.Text(piece))
	}
	return flow.NewList(list...)
}

func (e *Env) sprintf(format, list *flow.Value) *flow.Value {
	v := flow.Formatted("Sprintf", func(r *flow.Renderer, a []*flow.Value) string {
		return expandVerbs(r, r.Text(a[0]), a[1:])
	}, append([]*flow.Value{format}, e.operands(list)...)...)
	v.NonZero = format.Kind == flow.String && len(format.Name) > len("%s")
	return v
}

func expandVerbs(r *flow.Renderer, format string, operands []*flow.Value) string {
	var b strings.Builder
	for next := 0; ; {
		before, rest, found := strings.Cut(format, "%")
		b.WriteString(before)
		end := strings.IndexFunc(rest, func(c rune) bool { return !strings.ContainsRune("0123456789[]+-#. ", c) })
		if !found || end < 0 {
			return b.String()
		}
		if _, index, ok := strings.Cut(rest[:end], "["); ok {
			n, _ := strconv.Atoi(strings.TrimSuffix(index, "]"))
			next = n - 1
		}
		switch verb := rest[end]; {
		case verb == '%':
			b.WriteByte('%')
			next--
		case next < 0 || next >= len(operands):
			b.WriteString(r.Hole(flow.Unknown()))
		case verb == 'q':
			b.WriteString(`"` + r.Text(operands[next]) + `"`)
		case verb == 'd':
			b.WriteString(r.Decimal(operands[next]))
		case operands[next].Kind == flow.Boxed && operands[next].Type.Kind == ir.Bool:
			b.WriteString(r.Hole(operands[next]))
		default:
			b.WriteString(r.Text(operands[next]))
		}
		next, format = next+1, rest[end+1:]
	}
}

func secondArgument(e *Env, c *interp.Call) *flow.Value { return e.Snapshot(c.Arg(1)) }

func character(_ *Env, c *interp.Call) *flow.Value {
	if c.Arg(1).IsConstant() {
		return flow.Text(string(rune(c.Arg(1).Int)))
	}
	return flow.New(flow.Derived, c.Method, c.Arg(1))
}

// writes makes the model of a call that adds text to its first argument, if that is a buffer.
func writes(text model) model {
	return func(e *Env, c *interp.Call) *flow.Value {
		buffer := e.Resolve(c.Arg(0)).Unboxed()
		if e.Snapshot(buffer).Has&flow.FromWriter != 0 || buffer.Kind == flow.Derived {
			return nil
		}
		added := text(e, c)
		e.Update(buffer, func(old *flow.Value) *flow.Value {
			if old.Kind == flow.Record {
				return old
			}
			return flow.Joined(old, added)
		})
		return withoutError(c)
	}
}
