package routine

import (
	"slices"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// TriggerText is what the words of a trigger's body show, in any dialect.
type TriggerText struct {
	// Refuses says that the body can raise an error.
	Refuses bool
	// Columns are those of the new row that it names, and Calls the functions that it may call.
	Columns, Calls []string
}

// ScanTrigger reads the text of a trigger, or of a function that it calls.
func ScanTrigger(text string, d syntax.Dialect) (found TriggerText) {
	tokens := syntax.Tokens(text, d)
	for i, t := range tokens {
		switch next, column := syntax.TokenAt(tokens, i+1), syntax.TokenAt(tokens, i+2).Name(); {
		case t.Is("signal", "assert"), t.Is("raise") && !next.Is(messageLevels...):
			found.Refuses = true
		case t.Is("new") && next.Is(".") && !slices.Contains(found.Columns, column):
			found.Columns = append(found.Columns, column)
		case next.Is("("):
			found.Calls = append(found.Calls, t.Name())
		}
	}
	return found
}
