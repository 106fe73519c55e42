package differential

import (
	"fmt"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine/differential/runner"
)

// The ways to put distance between a call and what it runs.
const (
	deepChain           = "deep call chain"
	fewImplementations  = "interface with few implementations"
	manyImplementations = "interface with over twelve implementations"
)

// signature is a function's, with the arguments that pass its parameters on.
type signature struct{ params, args, results string }

func (f signature) declare(name, body string) string {
	return fmt.Sprintf("func %s(%s) %s {\n%s\n}", name, f.params, f.results, body)
}

func (f signature) forward(callee string) string { return "return " + callee + "(" + f.args + ")" }

// chain returns a function that reaches callee through many others.
func (b *builder) chain(f signature, callee string) string {
	for range oneOf(b.dice, 3, 4, 6, 9, 14, 24) {
		callee = b.helper(b.naming.actions, "layer", f.declare("NAME", f.forward(callee)))
	}
	return callee
}

func (b *builder) implementations(how string) int {
	if how == manyImplementations {
		return 13 + b.IntN(6)
	}
	return 2 + b.IntN(3)
}

// implement declares an interface with an implementation that forwards to each callee. It returns the
// names of the interface and its method, and a value of each implementation.
func (b *builder) implement(f signature, callees []string) (name, method string, values []string) {
	method = exported(b.newName(b.naming.actions, "part"))
	name = b.helper("part", "kind", fmt.Sprintf("type NAME interface {\n%s(%s) %s\n}", method, f.params, f.results))
	for i, callee := range callees {
		code := fmt.Sprintf("type NAME struct{ place [%d]byte }\n\n", i) + f.declare("(NAME) "+method, f.forward(callee))
		values = append(values, b.helper("part", "case", code)+"{}")
	}
	return name, method, values
}

// dispatch returns a method that reaches the one of the callees which the caller chooses.
func (b *builder) dispatch(f signature, callees []string) string {
	name, method, values := b.implement(f, callees)
	var kinds []string
	for i := range values {
		kinds = append(kinds, fmt.Sprint("k", i))
		values[i] = fmt.Sprintf("%q: %s", kinds[i], values[i])
	}
	registry := b.helper("parts", "by_kind", fmt.Sprintf("var NAME = map[string]%s{%s}", name, strings.Join(values, ", ")))
	chosen := registry + "[" + b.input("kind", "string", kinds, runner.Query).name + "]"
	b.before += when(chosen+" == nil", handlerRefuses)
	return chosen + "." + method
}

// pipeline returns a check that runs all the callees in turn, through an interface.
func (b *builder) pipeline(callees []string) string {
	name, method, values := b.implement(errorCheck, callees)
	list := b.helper("parts", "in_order", fmt.Sprintf("var NAME = []%s{%s}", name, strings.Join(values, ", ")))
	loop := "for _, part := range " + list + " {\n" + when("err := part."+method+"("+errorCheck.args+"); err != nil", "return err") + "}\n"
	return b.helper(b.naming.actions, "all", errorCheck.declare("NAME", loop+"return nil"))
}
