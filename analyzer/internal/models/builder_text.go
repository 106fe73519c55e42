package models

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/exec/flow"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// The names that a piece can use for what is known only once the whole chain is. The first two are bun's.
const (
	ownAlias = "?TableAlias"
	ownKey   = "?PKs"
	// In a conflict clause, allKeys lists the primary key, and allColumns updates what was inserted.
	allKeys    = "?AllKeys"
	allColumns = "?AllColumns"
)

// assembly is a chain whose choices are decided.
type assembly struct {
	*flow.Renderer
	pieces [slotCount][]*flow.Value
	// conditions are the links of the WHERE clause, in order.
	conditions []*flow.Value
	model      *entity
	// unknown is set if the chain starts in code that was not seen.
	unknown *flow.Value
}

func chainText(chain *flow.Value) *flow.Value {
	return flow.Formatted("query", func(r *flow.Renderer, a []*flow.Value) string { return decideChain(r, a[0]).statement() }, chain)
}

// chainConditions returns the conditions of a chain as one.
func chainConditions(chain *flow.Value) *flow.Value {
	return flow.Formatted("conditions", func(r *flow.Renderer, a []*flow.Value) string {
		decided := decideChain(r, a[0])
		if decided.unknown != nil {
			return r.Hole(decided.unknown)
		}
		return wrapped(decided.condition())
	}, chain)
}

func decideChain(r *flow.Renderer, chain *flow.Value) *assembly {
	a := &assembly{Renderer: r}
	var links []*flow.Value
	for v := r.Decide(chain); v != nil && v.Kind != flow.ZeroKind; v = r.Decide(v.Args[0]) {
		if _, ok := v.Model.(chainLink); ok {
			links = append(links, v)
		} else if v.Kind != flow.Boxed {
			a.unknown = v
			break
		}
	}
	var deferred []*flow.Value
	conditions := &a.conditions
	for _, v := range slices.Backward(links) {
		s, piece := v.Model.(chainLink).slot, v.Args[1]
		switch a.pieces[s] = append(a.pieces[s], piece); {
		case piece == reset:
			a.pieces[s] = nil
		case s >= whereSlot && s <= orLateSlot:
			*conditions = append(*conditions, v)
		case s == deferSlot && piece == flow.True:
			conditions = &deferred
		case s == deferSlot:
			conditions = &a.conditions
		case s == modelSlot:
			a.model, _ = piece.Model.(*entity)
		}
	}
	a.conditions = append(a.conditions, deferred...)
	return a
}

func (a *assembly) texts(s slot) []string {
	var texts []string
	for _, piece := range a.pieces[s] {
		texts = append(texts, a.Text(piece))
	}
	return texts
}

func (a *assembly) all(s slot, separator string) string { return joinFilled(separator, a.texts(s)...) }

func (a *assembly) last(s slot) string {
	if n := len(a.pieces[s]); n > 0 {
		return a.Text(a.pieces[s][n-1])
	}
	return ""
}

func joinFilled(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return strings.TrimSpace(text) == "" }), separator)
}

// headed puts a keyword before text, unless there is none.
func headed(keyword, text string) string {
	if text == "" {
		return ""
	}
	return keyword + " " + text
}

func wrapped(text string) string {
	if text == "" {
		return ""
	}
	return "(" + text + ")"
}

func (a *assembly) statement() string {
	if len(a.pieces[rawSlot]) > 0 {
		return a.last(rawSlot)
	}
	if a.unknown != nil {
		return a.Hole(a.unknown)
	}
	verb := cmp.Or(a.last(verbSlot), "SELECT")
	table, alias := a.target(verb)
	var body []string
	switch verb {
	case "SELECT":
		body = a.selection(table)
	case "UPDATE":
		body = []string{table, "SET", a.assignments(), headed("FROM", a.all(usingSlot, ", ")), a.joins(), a.where(true)}
	case "DELETE":
		body = []string{"FROM", table, headed("USING", a.all(usingSlot, ", ")), a.joins(), a.where(true)}
	default:
		body = []string{"INTO", table, a.insertion(), a.conflict()}
	}
	text := joinFilled(" ", slices.Concat([]string{a.all(prefixSlot, " "), verb}, body, a.texts(suffixSlot))...)
	if verb != "SELECT" {
		text = joinFilled(" ", text, headed("RETURNING", a.all(returningSlot, ", ")))
	}
	name, _, _ := strings.Cut(table, " ")
	return strings.NewReplacer(
		ownAlias, alias, "?TableName", name, ownKey, a.model.keyColumn(), "?TablePKs", alias+"."+a.model.keyColumn(),
		"?TableColumns", alias+".*", "?Columns", "*",
	).Replace(text)
}

// target returns the statement's table with any alias, and the name that qualifies its columns.
func (a *assembly) target(verb string) (table, alias string) {
	table, alias = a.last(tableSlot), a.last(aliasSlot)
	switch {
	case table != "":
	case a.model != nil:
		table, alias = a.model.table, cmp.Or(alias, a.model.alias)
	case len(a.pieces[modelSlot]) > 0:
		table = a.Hole(a.pieces[modelSlot][len(a.pieces[modelSlot])-1])
	case len(a.pieces[usingSlot]) > 0:
		table, a.pieces[usingSlot] = a.Text(a.pieces[usingSlot][0]), a.pieces[usingSlot][1:]
	case verb != "SELECT":
		table = syntax.Hole
	}
	if alias != "" && alias != table {
		return table + " AS " + alias, alias
	}
	first := table
	if !strings.HasPrefix(table, "(") {
		first, _, _ = strings.Cut(table, ",")
	}
	first = strings.TrimSpace(first)
	return table, first[strings.LastIndexAny(first, " .\t\n")+1:]
}

func (a *assembly) selection(table string) []string {
	joins, columns := a.joins(), a.all(columnSlot, ", ")
	if columns == "" && a.model != nil {
		columns = a.modelColumns(joins != "" || len(a.pieces[usingSlot]) > 0)
	}
	return []string{
		cmp.Or(columns, "*"), headed("FROM", joinFilled(", ", table, a.all(usingSlot, ", "))), joins, a.where(false),
		headed("GROUP BY", a.all(groupSlot, ", ")), headed("HAVING", a.all(havingSlot, " AND ")),
		headed("ORDER BY", a.all(orderSlot, ", ")), headed("LIMIT", a.last(limitSlot)),
	}
}

// modelColumns returns what a query selects unless it says: the model's columns that it does not omit,
// and those of the relations that it joins.
func (a *assembly) modelColumns(qualified bool) string {
	omitted := strings.FieldsFunc(a.all(omitSlot, ","), isSeparator)
	var columns []string
	for _, f := range a.model.columns {
		if !f.among(omitted) {
			columns = append(columns, ownAlias+"."+f.sql)
		}
	}
	switch {
	case len(columns) < len(a.model.columns):
	case qualified:
		columns = []string{ownAlias + ".*"}
	default:
		return "*"
	}
	for _, j := range a.relations() {
		if !slices.Contains(a.texts(optionSlot), narrowedRelation) {
			columns = append(columns, j.columns...)
		}
	}
	return strings.Join(columns, ", ")
}

// narrowedRelation is the option of a query that may select only some columns of a relation.
const narrowedRelation = "narrowed relation"

func (a *assembly) relations() []relationJoin {
	var joins []relationJoin
	for _, relation := range a.texts(relationSlot) {
		kind, path, _ := strings.Cut(relation, " ")
		for _, j := range a.model.joins(kind, path) {
			if !slices.ContainsFunc(joins, func(old relationJoin) bool { return old.text == j.text }) {
				joins = append(joins, j)
			}
		}
	}
	return joins
}

func (a *assembly) joins() string {
	var joins []string
	for _, j := range a.relations() {
		joins = append(joins, j.text)
	}
	return joinFilled(" ", append(joins, a.texts(joinSlot)...)...)
}

func (a *assembly) where(writes bool) string {
	condition := a.condition()
	if condition == "" && writes && a.last(guardSlot) != "" {
		condition = "FALSE"
	}
	return headed("WHERE", condition)
}

func (a *assembly) condition() string {
	type term struct {
		slot slot
		text string
	}
	var terms []term
	for _, link := range a.conditions {
		if text := a.Text(link.Args[1]); strings.TrimSpace(text) != "" {
			terms = append(terms, term{link.Model.(chainLink).slot, text})
		}
	}
	if i := slices.IndexFunc(terms, func(t term) bool { return t.slot != orLateSlot }); i > 0 {
		terms[0], terms[i] = terms[i], terms[0]
	}
	all := ""
	for _, t := range terms {
		switch {
		case all == "":
			all = t.text
		case t.slot == whereSlot:
			all += " AND " + t.text
		case t.slot == orAllSlot:
			all = wrapped(all + " OR " + t.text)
		default:
			all += " OR " + t.text
		}
	}
	return all
}

// assigned returns the columns that are given a value, each with the last that it was given, and
// the assignments that are only text.
func (a *assembly) assigned() (pairs []assignment, texts []string) {
	for _, piece := range a.pieces[setSlot] {
		list, ok := piece.Model.(assignments)
		if !ok {
			texts = append(texts, a.Text(piece))
			continue
		}
		for _, pair := range list(a.Renderer) {
			pairs = append(slices.DeleteFunc(pairs, func(old assignment) bool { return old.column == pair.column }), pair)
		}
	}
	return pairs, texts
}

func (a *assembly) assignments() string {
	pairs, texts := a.assigned()
	return cmp.Or(joinFilled(", ", append([]string{setText(a.Renderer, pairs)}, texts...)...), syntax.Hole)
}

func (a *assembly) insertion() string {
	pairs, _ := a.assigned()
	columns, rows := a.all(columnSlot, ", "), a.all(rowSlot, ", ")
	if len(pairs) > 0 {
		var names, values []string
		for _, pair := range pairs {
			names, values = append(names, pair.column), append(values, valueText(a.Renderer, pair.value))
		}
		columns, rows = strings.Join(names, ", "), wrapped(strings.Join(values, ", "))
	}
	if source := a.last(sourceSlot); source != "" {
		return joinFilled(" ", wrapped(columns), source)
	}
	return joinFilled(" ", wrapped(columns), "VALUES", cmp.Or(rows, wrapped(syntax.Hole)))
}

// conflict returns the conflict clause. If that stops short of its assignments, the chain's
// assignments in text and its conditions complete it.
func (a *assembly) conflict() string {
	clause := strings.TrimSpace(a.last(conflictSlot))
	if clause == "" {
		return ""
	}
	pairs, texts := a.assigned()
	sets := cmp.Or(joinFilled(", ", texts...), allColumns)
	if upper := strings.ToUpper(clause); strings.HasSuffix(upper, "KEY UPDATE") {
		clause += " " + sets
	} else if strings.HasSuffix(upper, "DO UPDATE") {
		clause = joinFilled(" ", clause, "SET", sets, a.where(false))
	}
	var keys, copies []string
	for _, key := range a.model.keys() {
		keys = append(keys, key.sql)
	}
	for _, pair := range pairs {
		if f := a.model.field(pair.column); f == nil || !f.primary && !f.noUpdate || len(pairs) == len(keys) {
			copies = append(copies, pair.column+" = excluded."+pair.column)
		}
	}
	return strings.NewReplacer(
		allKeys, cmp.Or(strings.Join(keys, ", "), syntax.Hole), allColumns, cmp.Or(strings.Join(copies, ", "), syntax.Hole),
	).Replace(clause)
}
