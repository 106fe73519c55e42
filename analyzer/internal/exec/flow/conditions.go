package flow

// Elementary strips the negations from a condition.
func Elementary(condition *Value) *Value {
	for condition.Kind == Not {
		condition = condition.Args[0]
	}
	return condition
}

// Operands returns what a condition tests, and what it compares that with, if anything.
func Operands(condition *Value) (subject, against *Value) {
	if condition.Kind != Equal && condition.Kind != Member {
		return condition, nil
	}
	subject, against = condition.Args[0], condition.Args[1]
	if subject.Has&(FromCaller|FromRow|FromPrincipal|FromHeap) == 0 {
		return against, subject
	}
	return subject, against
}
