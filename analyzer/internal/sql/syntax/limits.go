package syntax

import "fmt"

// Text past these limits is refused before any parser sees it.
const (
	// MaxSize is the most bytes of text that Parse reads.
	MaxSize = 256 << 10
	// maxNesting is the deepest that brackets and CASE may nest. A run of "(((" counts once, since
	// a dump opens a parenthesis for every join and operator of a view.
	maxNesting = 32
	// maxBrackets is the most that may be open at once.
	maxBrackets = 256
	// maxReadings is how often a parser may have to read one token, by going back to try another rule.
	maxReadings = 256
)

// readTwice holds the functions that have two grammars, which a parser tries in turn.
var readTwice = wordSet("substring overlay json_object json_value interval")

// bracket is an open bracket and those around it.
type bracket struct {
	nesting, readings int
	// run counts the brackets that opened with nothing between them.
	run int
}

func checkNesting(text string, tokens []Token) *Error {
	open, cases := []bracket{{readings: 1}}, 0
	for i, t := range tokens {
		// Stray closers must not buy depth for what follows.
		switch step := bracketStep(t); {
		case t.Kind == WordToken:
			cases = max(cases+nestingStep(t), 0)
		case step > 0:
			open = append(open, open[len(open)-1].inner(TokenAt(tokens, i-1), t, TokenAt(tokens, i+1)))
		case step < 0 && len(open) > 1:
			open = open[:len(open)-1]
		}
		var problem string
		switch innermost := open[len(open)-1]; {
		case innermost.nesting+cases > maxNesting:
			problem = fmt.Sprintf("the SQL nests deeper than %d levels", maxNesting)
		case len(open)-1 > maxBrackets:
			problem = fmt.Sprintf("the SQL nests deeper than %d brackets", maxBrackets)
		case innermost.readings > maxReadings:
			problem = "the SQL nests ((SELECT, or calls such as substring, deeper than can be read in time"
		default:
			continue
		}
		return &Error{Line: lineAt(text, t.Offset), Message: problem}
	}
	return nil
}

func (b bracket) inner(before, opener, next Token) bracket {
	if before.Is("(") && opener.Is("(") {
		b.run++
	} else {
		b.run, b.nesting = 1, b.nesting+1
	}
	if before.Kind == WordToken && readTwice[lower(before.Text)] {
		b.readings *= 2
	}
	// Each parenthesis of the run may be the query's or an expression's.
	if next.Is("select", "with", "values", "table") {
		b.readings *= b.run
	}
	return b
}
