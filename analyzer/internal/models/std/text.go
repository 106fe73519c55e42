package std

import (
	"net/textproto"
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/interp"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/models"
)

// maxRepeat bounds strings.Repeat.
const maxRepeat = 256

var textRows = []models.Row{
	{Owner: "strings", Names: "Replace ReplaceAll", Model: formats(replace)},
	{Owner: "strings", Names: "Split SplitSeq Fields FieldsSeq", Model: splitConstant},
	{Owner: "regexp", Names: "MustCompile", Model: compiles},
	{Owner: "regexp.Regexp", Names: "ReplaceAllString", Model: replacesConstant},
	{Owner: "strings", Names: "Join", Model: formats(models.JoinText)},
	{Owner: "strings", Names: "Repeat", Model: formats(repeat)},
	{Owner: "github.com/lib/pq", Names: "QuoteIdentifier", Model: models.Returns(0)},
	{Owner: "io", Names: "WriteString", Model: models.Writes(secondArgument)},
}

var textBufferRows = []models.Row{
	{Names: "WriteString Write", Model: models.Writes(secondArgument)},
	{Names: "WriteByte WriteRune", Model: models.Writes(character)},
	{Names: "Grow", Model: models.Succeeds},
}

func addText(t models.Table) {
	for name, f := range map[string]func(string) string{
		"strings.TrimSpace": strings.TrimSpace, "strings.ToLower": strings.ToLower, "strings.ToUpper": strings.ToUpper,
		"net/http.CanonicalHeaderKey": textproto.CanonicalMIMEHeaderKey,
	} {
		owner, name, _ := strings.Cut(name, ".")
		t.Add(owner, name, formats(func(r *flow.Renderer, a []*flow.Value) string { return f(r.Text(a[0])) }))
	}
	for name, f := range map[string]func(string, string) string{
		"TrimPrefix": strings.TrimPrefix, "TrimSuffix": strings.TrimSuffix,
		"Trim": strings.Trim, "TrimLeft": strings.TrimLeft, "TrimRight": strings.TrimRight,
	} {
		t.Add("strings", name, formats(func(r *flow.Renderer, a []*flow.Value) string { return f(r.Text(a[0]), r.Text(a[1])) }))
	}
	for name, f := range map[string]func(string, string) bool{
		"HasPrefix": strings.HasPrefix, "HasSuffix": strings.HasSuffix, "Contains": strings.Contains,
	} {
		t.Add("strings", name, func(e *models.Env, c *interp.Call) *flow.Value {
			part, ok := e.Constant(c.Arg(1))
			if !ok {
				return nil
			}
			return e.Map(c.Arg(0), func(v *flow.Value) *flow.Value {
				if text, ok := e.Constant(v); ok {
					return flow.Bool(f(text, part))
				}
				return e.Once(v, name+" "+part, func() *flow.Value { return flow.New(flow.Derived, name, v, c.Arg(1)) })
			})
		})
	}
	t.AddRows("", textRows)
	t.Add("strconv", "Itoa FormatInt FormatUint", formats(func(r *flow.Renderer, a []*flow.Value) string { return r.Decimal(a[0]) }))
	t.Add("fmt", "Sprintf", func(e *models.Env, c *interp.Call) *flow.Value {
		return sprintf(e, c.Arg(0), printed(e, c.Site, c.Arg(0), c.Arg(1)))
	})
	t.Add("fmt", "Sprint", func(e *models.Env, c *interp.Call) *flow.Value { return sprint(e, c.Arg(0)) })
	t.Add("fmt", "Sprintln", func(e *models.Env, c *interp.Call) *flow.Value { return sprintln(e, c.Arg(0)) })
	t.Add("fmt", "Appendf", func(e *models.Env, c *interp.Call) *flow.Value {
		return flow.Joined(e.Snapshot(c.Arg(0)), sprintf(e, c.Arg(1), c.Arg(2)))
	})
	t.Add("fmt", "Fprintln", models.Writes(func(e *models.Env, c *interp.Call) *flow.Value { return sprintln(e, c.Arg(1)) }))
	t.Add("fmt", "Fprintf", models.Writes(func(e *models.Env, c *interp.Call) *flow.Value { return sprintf(e, c.Arg(1), c.Arg(2)) }))
	t.Add("fmt", "Fprint", models.Writes(func(e *models.Env, c *interp.Call) *flow.Value { return sprint(e, c.Arg(1)) }))
	for _, buffer := range []string{"strings.Builder", "bytes.Buffer"} {
		t.AddRows(buffer, textBufferRows)
		t.Add(buffer, "String Bytes", func(e *models.Env, c *interp.Call) *flow.Value { return e.Read(c.Arg(0)) })
		t.Add(buffer, "Len", func(e *models.Env, c *interp.Call) *flow.Value {
			return flow.New(flow.Length, "", e.Read(c.Arg(0)), e.Read(c.Arg(0)))
		})
		t.Add(buffer, "Reset", func(e *models.Env, c *interp.Call) *flow.Value {
			e.Write(c.Arg(0), flow.Zero)
			return flow.Zero
		})
	}
	t.Add("bytes", "NewBuffer NewBufferString", func(e *models.Env, c *interp.Call) *flow.Value {
		return e.NewObject("", e.Snapshot(c.Arg(0)))
	})
}

func formats(format flow.Format) models.Model {
	return func(e *models.Env, c *interp.Call) *flow.Value {
		args := make([]*flow.Value, len(c.Args))
		for i, arg := range c.Args {
			args[i] = e.Current(arg)
		}
		return e.RememberedEach(c.Name, args, func(args []*flow.Value) *flow.Value {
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
	if limit < 0 {
		r.Replaced(text, old, replacement)
	}
	return strings.Replace(text, old, replacement, int(limit))
}

func repeat(r *flow.Renderer, a []*flow.Value) string {
	n, known := r.Number(a[1])
	if !known {
		n = 1
	}
	return strings.Repeat(r.Text(a[0]), int(min(max(n, 0), maxRepeat)))
}

func operandsOf(e *models.Env, list *flow.Value) []*flow.Value {
	operands := e.AllElements(list)
	for i, operand := range operands {
		if operand.Has&flow.FromHeap != 0 {
			operands = append([]*flow.Value(nil), operands...)
			operands[i] = e.Snapshot(operand)
		}
	}
	return operands
}

// textsOf is operandsOf for operands that are printed.
func textsOf(e *models.Env, list *flow.Value) []*flow.Value {
	operands := slices.Clone(operandsOf(e, list))
	for i, operand := range operands {
		operands[i] = e.ErrorText(operand)
	}
	return operands
}

func sprint(e *models.Env, list *flow.Value) *flow.Value {
	return flow.Formatted("Sprint", func(r *flow.Renderer, a []*flow.Value) string {
		var b strings.Builder
		for _, operand := range a {
			b.WriteString(r.Text(operand))
		}
		return b.String()
	}, textsOf(e, list)...)
}

func sprintln(e *models.Env, list *flow.Value) *flow.Value {
	return flow.Formatted("Sprintln", func(r *flow.Renderer, a []*flow.Value) string {
		return models.JoinText(r, []*flow.Value{flow.NewList(a...), flow.Text(" ")}) + "\n"
	}, textsOf(e, list)...)
}

// splitConstant returns the pieces of constant text, or nil.
func splitConstant(e *models.Env, c *interp.Call) *flow.Value {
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

func sprintf(e *models.Env, format, list *flow.Value) *flow.Value {
	v := flow.Formatted("Sprintf", func(r *flow.Renderer, a []*flow.Value) string {
		return expandVerbs(r, r.Text(a[0]), a[1:])
	}, append([]*flow.Value{format}, textsOf(e, list)...)...)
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

func secondArgument(e *models.Env, c *interp.Call) *flow.Value { return e.Snapshot(c.Arg(1)) }

func character(_ *models.Env, c *interp.Call) *flow.Value {
	if c.Arg(1).IsConstant() {
		return flow.Text(string(rune(c.Arg(1).Int)))
	}
	return flow.New(flow.Derived, c.Method, c.Arg(1))
}
