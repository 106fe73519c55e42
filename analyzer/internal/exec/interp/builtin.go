package interp

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/ir"
	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
)

func (f *Frame) builtin(in *ir.Instr) *flow.Value {
	m, args, of := f.m, f.values(in.Args), f.Type(in.Of)
	if in.Mode != ir.Now {
		return flow.Zero
	}
	switch in.Name {
	case "len":
		if length := args[0].Recall(madeLength, nil); length != nil && m.Read(args[0]) == flow.Zero {
			return length
		}
		if of.Base().IsList() {
			return m.Len(args[0])
		}
		if text, ok := m.Constant(args[0]); ok && of.Kind == ir.String {
			return flow.Int(int64(len(text)))
		}
		if of.Kind != ir.String {
			return flow.New(flow.Length, "", args[0], m.Filled(m.Current(args[0])))
		}
		return f.m.Once(args[0], "(len)", func() *flow.Value { return flow.New(flow.Length, "", args[0], args[0]) })
	case "append":
		if of.IsBytes() {
			return flow.Joined(m.Current(args[0]), m.Current(args[1]))
		}
		if m.putIn(args[0], len(args[0].Args), args[1]); holdsStructs(of) {
			return flow.Fillable(m.Appended(args[0], args[1]))
		}
		return m.Appended(args[0], args[1])
	case "copy":
		source := m.Current(args[1])
		m.Update(args[0], func(old *flow.Value) *flow.Value {
			if of.IsBytes() {
				return flow.New(flow.Converted, "copy", old, source)
			}
			return source
		})
		if !of.IsBytes() {
			m.putIn(args[0], 0, source)
		}
	case "recover":
		return f.recovered()
	case "delete", "clear", "close", "print", "println":
		return flow.Zero
	case "String", "Slice", "StringData", "SliceData":
		// Package unsafe gives another view of the same bytes.
		return flow.New(flow.Converted, in.Name, m.Snapshot(args[0].Root()))
	case "ssa:wrapnilchk":
		return args[0]
	}
	return flow.New(flow.Derived, in.Name, args...)
}

func (f *Frame) reslice(in *ir.Instr) *flow.Value {
	m, x, of := f.m, f.value(in.Args[0]), f.Type(in.Of).Base()
	bound := func(i int) *flow.Value {
		if operand := in.Args[i]; operand < 0 && f.Func.Consts[^operand].Kind == ir.ZeroConst {
			return nil
		}
		return f.value(in.Args[i])
	}
	low, high := bound(1), bound(2)
	switch {
	case of.Kind == ir.String:
		if low != nil && !low.IsConstant() || high != nil && !high.IsConstant() {
			return substring(x, low, high)
		}
		return f.m.Once(x, fmt.Sprint("(slice)", cmp.Or(low, flow.Zero).Int, cmp.Or(high, flow.Zero).Int, high == nil), func() *flow.Value {
			return substring(x, low, high)
		})
	case of.IsBytes() && of.Kind == ir.Array && x.Kind == flow.Object && high != nil:
		return m.withLength(x, high)
	case of.IsBytes():
		return x
	case high == flow.Zero:
		return m.share(x, flow.NewList(), low)
	}
	elements, exact := m.Elements(x)
	from, to := int64(0), int64(len(elements))
	if low != nil {
		from, exact = low.Int, exact && low.IsConstant()
	}
	if high != nil {
		to, exact = high.Int, exact && high.IsConstant()
	}
	if !exact || from < 0 || from > to || to > int64(len(elements)) {
		return m.share(x, m.someOf(m.Current(x), low, high), nil)
	}
	part := flow.NewList(elements[from:to]...)
	if holdsStructs(of) || part.Has == 0 && slices.Contains(part.Args, flow.Zero) {
		// This is also how a slice of constant length is made.
		part = flow.Fillable(part)
	}
	return m.share(x, part, low)
}

// madeLength is where a buffer keeps the length that it was made with.
const madeLength = "(made length)"

// withLength gives a new buffer a length. That is only known not to be zero, so that a loop over it runs once.
func (m *Machine) withLength(buffer, length *flow.Value) *flow.Value {
	if length != flow.Zero && buffer.Recall(madeLength, nil) == nil {
		m.Remember(buffer, madeLength, nil, flow.Something(""))
	}
	return buffer
}

func holdsStructs(list *program.Type) bool {
	element := list.Underlying().Elem
	return element != nil && element.Underlying().Kind == ir.Struct
}

// substring knows constant bounds, and s[:len(s)-n], which drops a trailing separator.
func substring(s, low, high *flow.Value) *flow.Value {
	return flow.Formatted("slice", func(r *flow.Renderer, args []*flow.Value) string {
		holes := len(r.Holes)
		text := r.Text(args[0])
		from, to, known := int64(0), int64(len(text)), true
		if low != nil {
			from, known = low.Int, low.IsConstant() && len(r.Holes) == holes
		}
		switch {
		case high == nil:
		case high.IsConstant() && len(r.Holes) == holes:
			to = high.Int
		case high.Kind == flow.Sum && high.Args[0].Kind == flow.Length && high.Args[1].IsConstant():
			to += high.Args[1].Int
		default:
			known = false
		}
		if !known || from < 0 || from > to || to > int64(len(text)) {
			return r.Hole(args[0])
		}
		return text[from:to]
	}, s)
}
