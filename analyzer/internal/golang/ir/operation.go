package ir

import (
	"fmt"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// operation fills in the fields of an instruction that depend on its kind.
func (c *compiler) operation(source ssa.Instruction) Instr {
	switch in := source.(type) {
	case *ssa.Alloc:
		return Instr{Op: Alloc, Name: in.Comment}
	case *ssa.Phi:
		return Instr{Op: Phi, Name: in.Comment, Args: c.operands(in.Edges...)}
	case *ssa.ChangeType, *ssa.ChangeInterface, *ssa.Convert, *ssa.MultiConvert, *ssa.SliceToArrayPointer:
		return Instr{Op: Copy, Args: c.operands(*in.Operands(nil)[0])}
	case *ssa.MakeInterface:
		return Instr{Op: Box, Of: c.typeID(in.X.Type()), Args: c.operands(in.X)}
	case *ssa.TypeAssert:
		return Instr{Op: Assert, Of: c.typeID(in.AssertedType), CommaOk: in.CommaOk, Args: c.operands(in.X)}
	case *ssa.UnOp:
		if in.Op == token.MUL {
			return Instr{Op: Load, Args: c.operands(in.X)}
		}
		return Instr{Op: Unary, Name: in.Op.String(), Of: c.typeID(in.X.Type()), CommaOk: in.CommaOk, Args: c.operands(in.X)}
	case *ssa.BinOp:
		return Instr{Op: Binary, Name: in.Op.String(), Of: c.typeID(in.X.Type()), Args: c.operands(in.X, in.Y)}
	case *ssa.Store:
		return Instr{Op: Store, Args: c.operands(in.Addr, in.Val)}
	case *ssa.FieldAddr:
		return c.field(FieldAddr, in.X, pointee(in.X.Type()), in.Field)
	case *ssa.Field:
		return c.field(FieldOf, in.X, in.X.Type(), in.Field)
	case *ssa.IndexAddr:
		return Instr{Op: IndexAddr, Args: c.operands(in.X, in.Index)}
	case *ssa.Index:
		return Instr{Op: IndexOf, Args: c.operands(in.X, in.Index)}
	case *ssa.Slice:
		return Instr{Op: Reslice, Of: c.typeID(in.X.Type()), Args: c.operands(in.X, in.Low, in.High)}
	case *ssa.MakeSlice:
		return Instr{Op: MakeSlice, Args: c.operands(in.Len)}
	case *ssa.MakeMap:
		return Instr{Op: MakeMap}
	case *ssa.MakeChan:
		return Instr{Op: MakeChan}
	case *ssa.Lookup:
		return Instr{Op: Lookup, CommaOk: in.CommaOk, Args: c.operands(in.X, in.Index)}
	case *ssa.MapUpdate:
		return Instr{Op: MapUpdate, Args: c.operands(in.Map, in.Key, in.Value)}
	case *ssa.Range:
		return Instr{Op: Range, Args: c.operands(in.X)}
	case *ssa.Next:
		return Instr{Op: Next, Args: c.operands(in.Iter)}
	case *ssa.Send:
		return Instr{Op: Send, Args: c.operands(in.Chan, in.X)}
	case *ssa.Select:
		instr := Instr{Op: Select}
		for _, state := range in.States {
			instr.Args = append(instr.Args, c.operand(state.Chan))
		}
		for _, state := range in.States {
			if state.Send == nil {
				instr.Name += "r"
			} else {
				instr.Name, instr.Args = instr.Name+"s", append(instr.Args, c.operand(state.Send))
			}
		}
		return instr
	case *ssa.Extract:
		return Instr{Op: Extract, Index: int32(in.Index), Args: c.operands(in.Tuple)}
	case *ssa.MakeClosure:
		return c.closure(in)
	case *ssa.Call:
		return c.call(in.Common(), Now)
	case *ssa.Go:
		return c.call(in.Common(), Go)
	case *ssa.Defer:
		return c.call(in.Common(), Defer)
	case *ssa.RunDefers:
		return Instr{Op: RunDefers}
	case *ssa.If:
		return Instr{Op: If, Args: c.operands(in.Cond)}
	case *ssa.Jump:
		return Instr{Op: Jump}
	case *ssa.Return:
		return Instr{Op: Return, Args: c.operands(in.Results...)}
	case *ssa.Panic:
		return Instr{Op: Panic, Args: c.operands(in.X)}
	}
	panic(fmt.Sprintf("unknown instruction %T", source))
}

func (c *compiler) field(op Op, operand ssa.Value, holder types.Type, index int) Instr {
	name := coreType(holder).(*types.Struct).Field(index).Name()
	return Instr{Op: op, Name: name, Of: c.typeID(holder), Args: c.operands(operand)}
}

func (c *compiler) closure(source *ssa.MakeClosure) Instr {
	fn := source.Fn.(*ssa.Function)
	instr := Instr{Op: Closure, Name: c.funcName(fn), Args: c.operands(source.Bindings...)}
	if fn.Parent() == nil {
		receiver := source.Bindings[0].Type()
		instr.Op, instr.Of = Bind, c.typeID(receiver)
		if types.IsInterface(receiver) {
			instr.Name = fn.Object().Name()
		}
	}
	return instr
}

func (c *compiler) call(source *ssa.CallCommon, mode Mode) Instr {
	signature := source.Signature()
	instr := Instr{Mode: mode, Type: c.resultType(signature), Detail: &CallDetail{Variadic: signature.Variadic()}}
	args, hasSubject := source.Args, true
	switch callee := source.Value.(type) {
	case *ssa.Builtin:
		instr.Op, instr.Name = Builtin, callee.Name()
	case *ssa.Function:
		instr.Op, instr.Name, instr.Detail.TypeArgs = Call, c.funcName(callee), c.typeArgs(callee)
		method, ok := callee.Object().(*types.Func)
		hasSubject = ok && method.Signature().Recv() != nil
		if hasSubject && types.IsInterface(args[0].Type()) { // Reader.Read(r, p)
			instr.Op, instr.Name, instr.Detail.TypeArgs = Invoke, method.Name(), nil
		}
	default:
		instr.Op, args = CallValue, append([]ssa.Value{callee}, args...)
		if source.IsInvoke() {
			instr.Op, instr.Name = Invoke, source.Method.Name()
		}
	}
	if len(args) == 0 {
		return instr
	}
	instr.Args = c.operands(args...)
	instr.Detail.ArgTypes = make([]TypeID, len(args))
	for i, arg := range args {
		instr.Detail.ArgTypes[i] = c.typeID(arg.Type())
	}
	if hasSubject {
		instr.Of = instr.Detail.ArgTypes[0]
	}
	return instr
}

func (c *compiler) resultType(signature *types.Signature) TypeID {
	if signature.Results().Len() == 1 {
		return c.typeID(signature.Results().At(0).Type())
	}
	return c.typeID(signature.Results())
}
