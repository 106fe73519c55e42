package ir

import (
	"fmt"
	"strconv"
	"strings"
)

var opNames = strings.Fields(`Alloc Phi Copy Box Assert Load Store FieldAddr FieldOf IndexAddr IndexOf Reslice
	MakeSlice MakeMap MakeChan Lookup MapUpdate Range Next Unary Binary Send Select Extract Closure Bind
	Call Invoke CallValue Builtin RunDefers If Jump Return Panic`)

func (op Op) String() string { return opNames[op] }

func (p Pos) String() string { return fmt.Sprintf("%d:%d", p.Line, p.Column) }

// Dump spells out the package for people to read.
func (p *Package) Dump() string {
	lines := []string{"package " + p.Path}
	for _, d := range p.Decls {
		lines = append(lines, fmt.Sprintf("type %s%s %s", d.Name, enclose("[", d.TypeParams, "]"), p.TypeString(d.Underlying)))
		for _, m := range d.Methods {
			lines = append(lines, fmt.Sprintf("  method %s = %s%s%s", m.Name, m.Func,
				enclose(" via ", m.Via, ""), when(m.PointerReceiver, " by pointer")))
		}
	}
	for _, g := range p.Globals {
		lines = append(lines, fmt.Sprintf("var %s %s%s", g.Name, p.TypeString(g.Type), enclose(" embeds ", g.Embeds, "")))
	}
	for _, d := range p.Directives {
		lines = append(lines, fmt.Sprintf("directive %q %s:%d-%d in %q on %q",
			d.Text, p.Files[d.File].Path, d.From, d.To, d.Function, d.Target))
	}
	for _, fn := range p.Funcs {
		lines = append(lines, "", p.DumpFunc(fn))
	}
	return strings.Join(lines, "\n") + "\n"
}

// DumpFunc spells out one function of the package.
func (p *Package) DumpFunc(fn *Func) string {
	variables := func(list []Var) []string {
		return spell(list, func(v Var) string { return v.Name + " " + p.TypeString(v.Type) })
	}
	lines := []string{fmt.Sprintf("func %s%s(%s)%s in %s at %s:%s", fn.Name, enclose("[", fn.TypeParams, "]"),
		strings.Join(variables(fn.Params), ", "), enclose(" captures ", variables(fn.FreeVars), ""),
		fn.Declared, p.Files[fn.File].Path, fn.Pos)}
	for i, block := range fn.Blocks {
		lines = append(lines, fmt.Sprintf("%d: from %v to %v", i, block.Preds, block.Succs))
		for _, in := range block.Instrs {
			lines = append(lines, "  "+p.instrString(fn, in))
		}
	}
	return strings.Join(lines, "\n")
}

func (p *Package) instrString(fn *Func, in Instr) string {
	text := when(in.Dest >= 0, fmt.Sprintf("r%d = ", in.Dest)) + when(in.Mode == Go, "go ") + when(in.Mode == Defer, "defer ") +
		in.Op.String() + when(in.CommaOk, ",ok") + when(in.Name != "", " "+in.Name) +
		when(in.Op == Extract, fmt.Sprintf(" #%d", in.Index))
	if in.Detail != nil {
		text += enclose("[", spell(in.Detail.TypeArgs, p.TypeString), "]")
	}
	args := spell(in.Args, func(o Operand) string { return p.operandString(fn, o) })
	return text + enclose(" (", args, ")") + when(in.Of != 0, " of "+p.TypeString(in.Of)) +
		when(in.Dest >= 0, " : "+p.TypeString(in.Type)) +
		when(in.Pos.Line > 0, " @"+when(in.File != fn.File, p.Files[in.File].Path+":")+in.Pos.String())
}

func (p *Package) operandString(fn *Func, o Operand) string {
	if o >= 0 {
		return "r" + strconv.Itoa(int(o))
	}
	switch k := fn.Consts[^o]; k.Kind {
	case ZeroConst:
		return "zero"
	case BoolConst:
		return strconv.FormatBool(k.Int != 0)
	case IntConst:
		return when(k.Name != "", k.Name+"=") + strconv.FormatInt(k.Int, 10)
	case StringConst:
		return strconv.Quote(k.Text)
	default:
		return when(k.Kind == GlobalConst, "&") + k.Text + enclose("[", spell(k.TypeArgs, p.TypeString), "]")
	}
}

// TypeString spells a type, much as Go does.
func (p *Package) TypeString(id TypeID) string {
	t := &p.Types[id]
	if t.Name != "" {
		return t.Name + enclose("[", spell(t.Args, p.TypeString), "]")
	}
	switch t.Kind {
	case Pointer:
		return "*" + p.TypeString(t.Elem)
	case Slice:
		return "[]" + p.TypeString(t.Elem)
	case Array:
		return fmt.Sprintf("[%d]%s", t.Len, p.TypeString(t.Elem))
	case Map:
		return "map[]" + p.TypeString(t.Elem)
	case Chan:
		return "chan " + p.TypeString(t.Elem)
	case Struct:
		return "struct{" + strings.Join(spell(t.Fields, func(f Field) string {
			return f.Name + " " + p.TypeString(f.Type) + when(f.Tag != "", " `"+f.Tag+"`")
		}), "; ") + "}"
	case Interface:
		return "interface{" + strings.Join(spell(t.Methods, func(m Method) string { return m.Name }), "; ") + "}"
	case Signature:
		return "func(" + strings.Join(spell(t.Params, p.TypeString), ", ") + ")" + enclose(" (", spell(t.Results, p.TypeString), ")")
	case Tuple:
		return "(" + strings.Join(spell(t.Results, p.TypeString), ", ") + ")"
	}
	return "invalid"
}

func spell[T any](items []T, each func(T) string) []string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = each(item)
	}
	return words
}

func enclose(before string, words []string, after string) string {
	return when(len(words) > 0, before+strings.Join(words, ", ")+after)
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}
