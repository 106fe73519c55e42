package audit

import (
	"maps"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/rules/checker"
)

// protection describes one of checker.Protection for a reader.
type protection struct {
	Name checker.Protection
	// Mark is its sign in the matrix, and Level is "bad", "doubt", "open" or "good".
	Mark, Level, Meaning string
}

// protections has the weakest first.
var protections = []protection{
	{checker.Reported, "!", "bad", "nothing: this is a finding"},
	{checker.Suppressed, "i", "doubt", "nothing, but the finding is suppressed"},
	{checker.Unproven, "?", "doubt", "undecided: it hangs on a question"},
	{checker.ServersKey, "s", "doubt", "a key that the server supplies, or whose origin was lost"},
	{checker.Afterwards, "u", "open", "an unconfined read with no finding: its rows are compared later, or are not seen to be used"},
	{checker.Exempt, "x", "open", "a privileged function or connection"},
	{checker.Public, "p", "open", "a public entry point, or rows that are marked public"},
	{checker.Administrator, "a", "open", "a test for an operator"},
	{checker.Credential, "c", "good", "a secret or login name that the caller shows"},
	{checker.CheckedKey, "k", "good", "a key that was checked against the principal"},
	{checker.NewRow, "n", "good", "an insert that stores no unchecked owner or reference"},
	{checker.Database, "d", "good", "row security, or a database for each tenant"},
	{checker.OwnerTest, "o", "good", "an owner test, bound to the principal or to a checked value"},
}

func rank(name checker.Protection) int {
	return slices.IndexFunc(protections, func(p protection) bool { return p.Name == name })
}

// cell is an entry point's reads, or its writes, of one table. It shows the weakest protection.
type cell struct {
	protection
	Write    bool
	Accesses []checker.Access
}

// Kind is "R" or "W".
func (c cell) Kind() string {
	if c.Write {
		return "W"
	}
	return "R"
}

// cells returns the entry point's reads and then its writes of a table, where it has any.
func (e Entry) cells(table string) (cells []cell) {
	for _, write := range []bool{false, true} {
		accesses := slices.DeleteFunc(slices.Clone(e.Accesses), func(a checker.Access) bool { return a.Table != table || a.Write != write })
		slices.SortStableFunc(accesses, func(a, b checker.Access) int { return rank(a.Protection) - rank(b.Protection) })
		if len(accesses) > 0 {
			cells = append(cells, cell{protections[rank(accesses[0].Protection)], write, accesses})
		}
	}
	return cells
}

func tablesOf(entries ...Entry) []string {
	tables := map[string]bool{}
	for _, e := range entries {
		for _, a := range e.Accesses {
			tables[a.Table] = true
		}
	}
	return slices.Sorted(maps.Keys(tables))
}

// block is the part of the matrix for one file's handlers. The whole would be mostly empty.
type block struct {
	File   string
	Tables []string
	Rows   []row
	// Bad and Doubt count the cells of those levels.
	Bad, Doubt int
}

type row struct {
	Entry
	Cells [][]cell
}

// blocks also returns the entry points that reach no owned table.
func (a *Audit) blocks() (blocks []block, idle []Entry) {
	byFile := map[string][]Entry{}
	for _, e := range a.Entries {
		if len(e.Accesses) == 0 {
			idle = append(idle, e)
		} else {
			byFile[e.Handler.File] = append(byFile[e.Handler.File], e)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		b := block{File: file, Tables: tablesOf(byFile[file]...)}
		for _, e := range byFile[file] {
			b.add(e)
		}
		blocks = append(blocks, b)
	}
	return blocks, idle
}

func (b *block) add(e Entry) {
	r := row{Entry: e}
	for _, table := range b.Tables {
		cells := e.cells(table)
		r.Cells = append(r.Cells, cells)
		for _, c := range cells {
			switch c.Level {
			case "bad":
				b.Bad++
			case "doubt":
				b.Doubt++
			}
		}
	}
	b.Rows = append(b.Rows, r)
}

// tableUse is the matrix's column for one table.
type tableUse struct {
	Table
	// Reads and Writes have the weakest protection first.
	Reads, Writes []use
}

type use struct {
	Entry string
	Cell  cell
}

func (a *Audit) tableUses() []tableUse {
	byTable := map[string][]use{}
	for _, e := range a.Entries {
		for _, table := range tablesOf(e) {
			for _, c := range e.cells(table) {
				byTable[table] = append(byTable[table], use{e.Name, c})
			}
		}
	}
	var all []tableUse
	for _, t := range a.Tables {
		uses := byTable[t.Name]
		slices.SortStableFunc(uses, func(x, y use) int { return rank(x.Cell.Name) - rank(y.Cell.Name) })
		if t.Owned {
			reads := slices.DeleteFunc(slices.Clone(uses), func(u use) bool { return u.Cell.Write })
			all = append(all, tableUse{t, reads, slices.DeleteFunc(uses, func(u use) bool { return !u.Cell.Write })})
		}
	}
	return all
}

// describe says in a line what protects an access.
func describe(a checker.Access) string {
	words := []string{string(a.Protection)}
	if a.Detail != "" {
		words = append(words, "("+a.Detail+")")
	}
	if words = append(words, "at", place(a.Statement)); a.Check.File != "" {
		words = append(words, "after the check at", place(a.Check))
	}
	return strings.Join(words, " ")
}
