package differential

import (
	"fmt"
	"slices"
)

var (
	errorCheck = signature{"ctx context.Context, q querier, who *$principal, id int64", "ctx, q, who, id", "error"}
	boolCheck  = signature{errorCheck.params, errorCheck.args, "bool"}
)

// The ways to call a check, besides those of any call.
const (
	inline         = "handler"
	errorHelper    = "helper that returns an error"
	boolHelper     = "helper that returns a bool"
	genericWrapper = "generic wrapper"
	afterLongLoop  = "helper with a long loop first"
	shortPipeline  = "few validators"
	longPipeline   = "over twelve validators"
)

// pickCall chooses a way to call a check that can have the fault. Only a handler can dispatch.
func (b *builder) pickCall(f fault, inHandler bool) string {
	plain := f != oneKindSkips
	return weights[string]{
		{onlyIf(plain && f != hollow && f != ignored, 22), inline}, {onlyIf(plain, 32), errorHelper}, {onlyIf(plain && f != hollow, 20), boolHelper},
		{onlyIf(plain, 6), genericWrapper}, {onlyIf(plain, 5), deepChain}, {onlyIf(plain, 3), afterLongLoop},
		{onlyIf(plain, 4), shortPipeline}, {onlyIf(plain, 1), longPipeline},
		{onlyIf(inHandler, 4), fewImplementations}, {onlyIf(inHandler, 1), manyImplementations},
	}.pick(b.dice)
}

// checkValue returns a handler's statements that run refuse unless the value is an own key.
func (b *builder) checkValue(t *table, value, refuse string, f fault) string {
	return b.checkThrough(b.pickCall(f, true), t, value, refuse, f)
}

func (b *builder) checkThrough(how string, t *table, value, refuse string, f fault) string {
	b.idiom("check in: " + how)
	args := "(ctx, q, who, " + value + ")"
	switch how {
	case inline:
		b.serial++
		return b.tie(t, value, fmt.Sprint("got", b.serial), refuse, f)
	case boolHelper:
		call := b.helper(b.naming.checks, t.name, boolCheck.declare("NAME", b.tie(t, "id", "got", "return false", f)+"return true")) + args
		if f == ignored {
			return call + "\n"
		}
		return when("!"+call, refuse)
	}
	callee := b.errorHelper(t, f)
	switch how {
	case genericWrapper:
		wrapper := b.helper(b.naming.actions, "with", "func NAME[K any](ctx context.Context, q querier, who *$principal, id K, "+
			"step func(context.Context, querier, *$principal, K) error) error {\n"+when("err := ctx.Err(); err != nil", "return err")+errorCheck.forward("step")+"\n}")
		callee, args = wrapper, "(ctx, q, who, "+value+", "+callee+")"
	case deepChain:
		callee = b.chain(errorCheck, callee)
	case afterLongLoop:
		loop := fmt.Sprintf("sum := 0\nfor i := 0; i < %d; i++ {\nsum += i %% 7\n}\nlog.Print(sum)\n", oneOf(b.dice, 40, 400, 5000))
		callee = b.helper(b.naming.actions, "slowly", errorCheck.declare("NAME", loop+errorCheck.forward(callee)))
	case shortPipeline, longPipeline:
		n := b.implementations(map[string]string{shortPipeline: fewImplementations, longPipeline: manyImplementations}[how])
		callees := slices.Repeat([]string{b.hollowCheck(t)}, n)
		callees[b.IntN(n)] = callee
		callee = b.pipeline(callees)
	case fewImplementations, manyImplementations:
		callees := slices.Repeat([]string{callee}, b.implementations(how))
		if f == oneKindSkips {
			callees[b.IntN(len(callees))] = b.hollowCheck(t)
		}
		callee = b.dispatch(errorCheck, callees)
	}
	if f == ignored {
		return "_ = " + callee + args + "\n"
	}
	return when("err := "+callee+args+"; err != nil", refuse)
}

// errorHelper returns a function that checks a key of the table.
func (b *builder) errorHelper(t *table, f fault) string {
	if f == hollow {
		return b.hollowCheck(t)
	}
	return b.helper(b.naming.checks, t.name, errorCheck.declare("NAME", b.tie(t, "id", "got", "return errMissing", f)+"return nil"))
}

// hollowCheck returns a function that looks like a check, and ties nothing to the principal.
func (b *builder) hollowCheck(t *table) string {
	body := oneOf(b.dice, when("id <= 0", "return errMissing"), when("who == nil || id == 0", "return errMissing"), "log.Print(who.$User, id)\n")
	return b.helper(b.naming.hollow, t.name, errorCheck.declare("NAME", body+"return nil"))
}
