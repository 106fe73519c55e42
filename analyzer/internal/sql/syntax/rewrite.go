package syntax

import (
	"strconv"
	"strings"
)

// rewritten is a statement in the form that its dialect's parser reads. It keeps the original's lines.
type rewritten struct {
	text   string
	params []Param
	// marks maps the offset of each MySQL ? in text to its index in params.
	marks map[int]int
}

// rewriter turns every style of placeholder into the dialect's own. Its state spans a text's statements.
type rewriter struct {
	dialect Dialect
	// last is the highest number that a ? has had.
	last int
	// variables holds the MySQL @names that the text assigns.
	variables map[string]bool

	tokens  []Token
	out     strings.Builder
	result  rewritten
	indexes map[Param]int
	// afterValue says that the last token ended an operand, so that an operator is due.
	afterValue bool
	// inSet says that the tokens are those of UPDATE's SET, at depth setDepth.
	inSet           bool
	depth, setDepth int
	// inPosition says that the next IN is that of position(a IN b), which takes no list.
	inPosition bool
	// positional says that the statement has a ?, so that no @name is a parameter in MySQL.
	positional bool
}

func (r *rewriter) rewrite(text string, tokens []Token) rewritten {
	*r = rewriter{dialect: r.dialect, last: r.last, variables: r.variables, tokens: tokens}
	r.out.Grow(len(text) + 16)
	if r.dialect == MySQL {
		r.findVariables()
	}
	for i := 0; i < len(tokens); {
		if i > 0 {
			r.writeGap(text[tokens[i-1].End():tokens[i].Offset])
		}
		afterIn := r.at(i - 1).Is("in")
		size := r.step(i)
		// A placeholder of several tokens may span lines.
		if size > 1 {
			r.writeLineBreaks(text[tokens[i].Offset:tokens[i+size-1].End()])
		}
		i += size
		r.inPosition = r.inPosition && !afterIn
	}
	r.result.text = r.out.String()
	return r.result
}

func (r *rewriter) at(i int) Token { return TokenAt(r.tokens, i) }

// glued reports whether token i follows the one before it with no space.
func (r *rewriter) glued(i int) bool {
	return i > 0 && i < len(r.tokens) && r.tokens[i-1].End() == r.tokens[i].Offset
}

func (r *rewriter) writeGap(gap string) {
	if gap != "" {
		r.out.WriteByte(' ')
	}
	r.writeLineBreaks(gap)
}

func (r *rewriter) writeLineBreaks(skipped string) {
	for range strings.Count(skipped, "\n") {
		r.out.WriteByte('\n')
	}
}

// step writes what starts at token i, and returns how many tokens that took.
func (r *rewriter) step(i int) int {
	t := r.tokens[i]
	if param, size := r.placeholder(i); size > 0 {
		r.writeValue(i, size, func() { r.writeParam(param) })
		return size
	}
	if t.Kind == WordToken && HasHole(t.Text) {
		r.writeValue(i, 1, func() { r.out.WriteString(t.Text) })
		return 1
	}
	r.out.WriteString(t.Text)
	r.track(i)
	// Builders double ? to keep it an operator, and sqlx doubles :: to keep it a cast.
	if t.Is("?", "::") && r.glued(i+1) && r.at(i+1).Text == t.Text {
		return 2
	}
	return 1
}

func (r *rewriter) track(i int) {
	t := r.tokens[i]
	r.depth += bracketStep(t)
	switch t.Kind {
	case SymbolToken:
		// The @ of the operator @? leaves the ? in an operator's place.
		r.afterValue = t.Is(")", "]") || t.Is("@") && r.afterValue && r.glued(i+1)
	case WordToken:
		r.afterValue = r.dialect == Postgres && (r.at(i-1).Is(".") || !beforeOperand[strings.ToLower(t.Text)])
		if t.Is("position") && r.at(i+1).Is("(") {
			r.inPosition = true
		}
		if t.Is("set") && i > 0 {
			r.inSet, r.setDepth = true, r.depth
		} else if r.depth <= r.setDepth && t.Is("where", "from", "returning", "order") {
			r.inSet = false
		}
	default:
		r.afterValue = true
	}
}

// beforeOperand holds the PostgreSQL keywords that a value can follow.
var beforeOperand = wordSet(`select where and or not in like ilike between symmetric limit offset case when then else
	on by having from for distinct all any some interval zone escape returning return to first next using values
	both leading trailing placing variadic default rows range groups similar set is value passing`)

// writeValue completes a placeholder or hole that stands for a whole list or assignment.
func (r *rewriter) writeValue(i, size int, write func()) {
	before, after := r.at(i-1), r.at(i+size)
	switch {
	case after.Is(".", "("):
		write()
	case before.Is("values", "in") && !r.inPosition:
		r.out.WriteByte('(')
		write()
		r.out.WriteByte(')')
	case r.inSet && r.depth == r.setDepth && before.Is("set", ",") && !after.Is("=", "[") && HasHole(r.at(i).Text):
		r.out.WriteString(Hole + " = " + Hole)
	default:
		write()
	}
	r.afterValue = true
}

func (r *rewriter) writeParam(p Param) {
	if HasHole(p.Name) {
		r.out.WriteString(" " + Hole)
		return
	}
	index, seen := r.indexes[p]
	if !seen {
		if r.indexes == nil {
			r.indexes, r.result.marks = map[Param]int{}, map[int]int{}
		}
		index = len(r.result.params)
		r.indexes[p] = index
		r.result.params = append(r.result.params, p)
	}
	switch r.dialect {
	case Postgres:
		r.out.WriteString(" $" + strconv.Itoa(index+1) + " ")
	case SQLite:
		r.out.WriteString(" ?" + strconv.Itoa(index+1) + " ")
	default:
		r.result.marks[r.out.Len()+1] = index
		r.out.WriteString(" ? ")
	}
}

// placeholder returns the parameter that starts at token i and its size in tokens, which is 0 if there is none.
func (r *rewriter) placeholder(i int) (Param, int) {
	t := r.tokens[i]
	if t.Kind == WordToken {
		return r.sqlcMacro(i)
	}
	if t.Kind != SymbolToken || !t.Is("?", "$", ":", "@") {
		return Param{}, 0
	}
	operatorDue := r.dialect == Postgres && r.afterValue
	if operatorDue && !t.Is("$") {
		return Param{}, 0
	}
	var next Token
	if r.glued(i + 1) {
		next = r.tokens[i+1]
	}
	if number, err := strconv.Atoi(next.Text); err == nil && number > 0 && t.Is("?", "$") {
		if t.Is("?") {
			r.last = max(r.last, number)
		}
		return Param{Position: number}, 2
	}
	switch {
	case t.Is("?") && !HasHole(next.Text):
		r.last++
		return Param{Position: r.last}, 1
	case next.Kind != WordToken, t.Is("@") && !r.atIsSigil(i):
		return Param{}, 0
	}
	name, size := next.Text, 2
	// sqlx reaches into nested structs with :user.id.
	for t.Is(":") && r.at(i+size).Is(".") && r.glued(i+size) && r.at(i+size+1).Kind == WordToken {
		name += "." + r.at(i+size+1).Text
		size += 2
	}
	return Param{Name: name}, size
}

// atIsSigil tells @name from PostgreSQL's <@ and from MySQL's variables and user@host.
func (r *rewriter) atIsSigil(i int) bool {
	before, name := r.at(i-1), r.at(i+1)
	if r.dialect == MySQL {
		account := r.glued(i) && before.Kind != SymbolToken
		return !account && !r.positional && !r.variables[strings.ToLower(name.Text)]
	}
	return !r.glued(i) || !before.Is("<", "^") || !r.at(i+2).Is("[", "(", ".")
}

func (r *rewriter) findVariables() {
	assigning := r.at(0).Is("set")
	for i, t := range r.tokens {
		r.positional = r.positional || t.Is("?")
		if !t.Is("@") {
			continue
		}
		target := assigning && r.at(i-1).Is("set", ",") && r.at(i+2).Is("=")
		if target || r.at(i+2).Is(":") || r.at(i-1).Is("into") {
			if r.variables == nil {
				r.variables = map[string]bool{}
			}
			r.variables[strings.ToLower(r.at(i+1).Text)] = true
		}
	}
}

// sqlcMacro reads sqlc.arg(name) and its kin.
func (r *rewriter) sqlcMacro(i int) (Param, int) {
	if r.at(i).Is("sqlc") && r.at(i+1).Is(".") && r.at(i+2).Is("arg", "narg", "slice") && r.at(i+3).Is("(") && r.at(i+5).Is(")") {
		return Param{Name: strings.Trim(r.at(i+4).Text, "'\"`")}, 6
	}
	return Param{}, 0
}
