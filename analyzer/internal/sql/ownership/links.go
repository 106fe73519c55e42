package ownership

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/authz/conventions"
	"github.com/tenantvet/tenantvet/analyzer/internal/naming"
)

// nounIndex finds the table that a column's name refers to.
type nounIndex struct {
	schema *Schema
	// whole and tails map a folded noun to the tables that have it as their name, or as its end.
	whole, tails map[string][]*Table
	// usual maps a column's name to the table that all foreign keys of that name refer to.
	usual map[string]*Table
	// declared counts the foreign keys of each name that refer to their table's key.
	declared map[string]int
	// uses counts the tables that have a column of each name, and shortened remembers guessShortened.
	uses      map[string]int
	shortened map[string]*Table
	// tables are those that a name can refer to.
	tables []*Table
}

func newNounIndex(s *Schema) *nounIndex {
	x := &nounIndex{
		schema: s, whole: map[string][]*Table{}, tails: map[string][]*Table{}, usual: map[string]*Table{},
		declared: map[string]int{}, uses: map[string]int{}, shortened: map[string]*Table{},
	}
	x.tables = slices.DeleteFunc(slices.Clone(s.Tables), func(t *Table) bool { return t.retired })
	for _, t := range x.tables {
		for _, column := range t.Columns {
			x.uses[column]++
		}
		parts := naming.Words(t.noun())
		name := strings.Join(parts, "")
		x.whole[name] = append(x.whole[name], t)
		for i := 1; i < len(parts); i++ {
			tail := strings.Join(parts[i:], "")
			x.tails[tail] = append(x.tails[tail], t)
		}
	}
	return x
}

// link finds what each column refers to, by foreign keys and then by names.
func (x *nounIndex) link() {
	for _, t := range x.schema.Tables {
		x.linkDeclared(t)
	}
	for _, t := range x.schema.Tables {
		for _, column := range t.Columns {
			if _, done := t.links[column]; done || t.family(column) == dataType {
				continue
			}
			if target := x.guess(t, column); target != nil && (target != t || column != t.key()) {
				// A column that is named after its own table mostly holds an outside ID, or the other side of a relation.
				exact := target != t && slices.Contains(stems(fold(column)), fold(target.noun()))
				t.links[column] = Link{Column: column, Table: target, Key: target.keyFor(column), loose: !exact || t.polymorphic(column)}
			}
		}
	}
	x.linkNamesakes()
	x.linkUsual()
}

// linkUsual gives a column the meaning that foreign keys give its name in other tables. One such key is
// enough where the name has its table's in it.
func (x *nounIndex) linkUsual() {
	for _, t := range x.tables {
		for _, column := range t.Columns {
			target := x.usual[column]
			if target == nil || t.Reference(column) != nil || t.polymorphic(column) || t.isOwnKey(column) || OwnerLikeName(column) || conventions.Bystander.Matches(column) {
				continue
			}
			named := strings.Contains("_"+column+"_", "_"+target.noun()+"_")
			if (x.declared[column] > 1 || x.declared[column] == 1 && named) && column != target.key() && t.fits(column, target, true) && (named || t.surrogate(column)) {
				t.links[column] = Link{Column: column, Table: target, Key: target.key(), loose: true}
			}
		}
	}
}

// linkNamesakes gives a column the meaning that its name has in the primary key of another table, if it has only one.
func (x *nounIndex) linkNamesakes() {
	meanings := map[string][]*Table{}
	for _, t := range x.tables {
		for _, column := range t.PrimaryKey {
			if target := t.Reference(column); target != nil && !slices.Contains(meanings[column], target) {
				meanings[column] = append(meanings[column], target)
			}
		}
	}
	for _, t := range x.tables {
		for _, column := range t.Columns {
			if len(meanings[column]) != 1 || t.Reference(column) != nil || t.polymorphic(column) || t.isOwnKey(column) || OwnerLikeName(column) {
				continue
			}
			if target := meanings[column][0]; target != t && slices.Contains(x.tails[strings.Join(keyStem(column), "")], target) && t.fits(column, target, true) {
				t.links[column] = Link{Column: column, Table: target, Key: target.keyFor(column), loose: true}
			}
		}
	}
}

func (x *nounIndex) linkDeclared(t *Table) {
	if t.Definition == nil {
		return
	}
	for _, fk := range t.Definition.ForeignKeys {
		target := x.schema.Table(fk.Table)
		if target == nil {
			continue
		}
		for i, column := range fk.Columns {
			link := Link{Column: column, Table: target, Key: target.key(), declared: true}
			if i < len(fk.RefColumns) {
				link.Key = fk.RefColumns[i]
			}
			// In (org_id, name) -> (org_id, name), org_id only scopes the key.
			if len(fk.Columns) > 1 && column == link.Key && column != target.key() && OwnerLikeName(column) {
				continue
			}
			link.beside = append(slices.Delete(slices.Clone(fk.Columns), i, i+1), t.links[column].beside...)
			t.links[column] = link
			if link.Key == target.key() && target != t {
				x.declared[column]++
			}
			if other, seen := x.usual[column]; seen && other != target {
				x.usual[column] = nil
			} else {
				x.usual[column] = target
			}
		}
	}
}

func (x *nounIndex) guess(t *Table, column string) *Table {
	stem := keyStem(column)
	if stem == nil {
		return x.guessFolded(t, column)
	}
	name := strings.Join(stem, "")
	if target := nearest(t, x.whole[name]); target != nil && t.fits(column, target, target == t) {
		return target
	}
	// The token_id of auth_tokens is their own key.
	if t.polymorphic(column) || column == t.key() && strings.HasSuffix(fold(t.noun()), name) {
		return nil
	}
	if name == "parent" {
		return t
	}
	if target := cmp.Or(x.guessShortened(t, column, name), x.guessPrefixed(t, column, name)); target != nil {
		return target
	}
	for i := 1; i < len(stem); i++ {
		target := nearest(t, x.whole[strings.Join(stem[i:], "")])
		if target != nil && t.fits(column, target, true) && (conventions.Relation.Lists(stem[i-1]) || t.surrogate(column)) {
			return target
		}
	}
	return nil
}

// polymorphic reports whether another column says which table this one refers to.
func (t *Table) polymorphic(column string) bool {
	stem := strings.Join(keyStem(column), "_")
	return stem != "" && (t.Has(stem+"_type") || t.Has(stem+"_kind"))
}

// guessFolded reads names that have lost their word breaks, such as postid.
func (x *nounIndex) guessFolded(t *Table, column string) *Table {
	for _, stem := range stems(fold(column)) {
		if target := cmp.Or(nearest(t, x.whole[stem]), x.prefixed(stem)); target != nil && t.fits(column, target, false) {
			return target
		}
	}
	return nil
}

// guessShortened finds the one table whose name starts with the column's, as repositories does for repo_id.
// Several tables must shorten it so, and no foreign key may say otherwise.
func (x *nounIndex) guessShortened(t *Table, column, name string) *Table {
	const shortest, fewestUses = 3, 3
	if len(name) < shortest || x.uses[column] < fewestUses || x.declared[column] > 0 || !t.surrogate(column) || OwnerLikeName(column) {
		return nil
	}
	target, known := x.shortened[name]
	if !known {
		longer := slices.DeleteFunc(slices.Clone(x.tables), func(c *Table) bool {
			return !strings.HasPrefix(c.noun(), name) || len(naming.Words(c.noun())) > 1 || c.Has(column)
		})
		if len(longer) == 1 {
			target = longer[0]
		}
		x.shortened[name] = target
	}
	if target == nil || !t.fits(column, target, true) {
		return nil
	}
	return target
}

// guessPrefixed finds a table whose name has more words than the column's: blog_posts for post_id.
func (x *nounIndex) guessPrefixed(t *Table, column, name string) *Table {
	candidates := slices.DeleteFunc(slices.Clone(x.tails[name]), func(c *Table) bool {
		return c == t || !t.fits(column, c, true)
	})
	best := nearest(t, candidates)
	switch usual := x.usual[column]; {
	case best != nil && kinship(t, best) > 0:
		return best
	case usual != nil && t.fits(column, usual, true):
		return usual
	case best != nil && t.surrogate(column):
		return best
	}
	return nil
}

// named returns the one table that is called by the noun, perhaps after a prefix that most tables have.
func (x *nounIndex) named(noun string) *Table {
	if list := x.whole[noun]; len(list) > 0 {
		return list[0]
	}
	return x.prefixed(noun)
}

// prefixed returns the table that is called by the noun after a prefix that most tables have.
func (x *nounIndex) prefixed(noun string) *Table {
	for _, t := range x.tails[noun] {
		alike := 0
		for _, other := range x.tables {
			alike += min(sharedWords(t, other), 1)
		}
		if len(naming.Words(t.noun())) == 2 && alike > 1 && alike*4 >= len(x.tables)*3 {
			return t
		}
	}
	return nil
}

// nearest returns the candidate whose name is part of t's or starts most like it, or nil if there is a tie.
func nearest(t *Table, candidates []*Table) *Table {
	var best *Table
	most := -1
	for _, c := range candidates {
		if n := kinship(t, c); n > most {
			best, most = c, n
		} else if n == most {
			best = nil
		}
	}
	return best
}

func kinship(t, other *Table) int {
	if strings.Contains("_"+t.noun()+"_", "_"+other.noun()+"_") {
		return len(naming.Words(other.noun())) + 1
	}
	return sharedWords(t, other)
}

func sharedWords(a, b *Table) int {
	x, y := naming.Words(a.Name), naming.Words(b.Name)
	n := 0
	for n < len(x) && n < len(y) && naming.Singular(x[n]) == naming.Singular(y[n]) {
		n++
	}
	return n
}

// keyFor returns the column that a reference of the given name matches: uuid for post_uuid.
func (t *Table) keyFor(column string) string {
	if parts := naming.Words(column); len(parts) > 1 && parts[len(parts)-1] != "id" && t.Has(parts[len(parts)-1]) {
		return parts[len(parts)-1]
	}
	return t.key()
}

// fits reports whether the column's type can hold the target's key. Unless strict, text can hold any.
func (t *Table) fits(column string, target *Table, strict bool) bool {
	key := target.keyFor(column)
	a, b := t.family(column), target.family(key)
	return key != "" && (a == b || a == anyType || b == anyType || !strict && (a == textType || b == textType))
}

func (t *Table) surrogate(column string) bool {
	f := t.family(column)
	return f == integerType || f == uuidType
}
