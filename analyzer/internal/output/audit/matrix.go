package audit

import (
	"maps"
	"slices"
)

// cell is an entry point's reads, or its writes, of one table. The worst of them is first.
type cell []Access

// cells returns the entry point's reads and then its writes of a table, where it has any.
func (e Entry) cells(table string) (cells []cell) {
	for _, write := range []bool{false, true} {
		accesses := slices.DeleteFunc(slices.Clone(e.Accesses), func(a Access) bool { return a.Table != table || a.Write != write })
		if len(accesses) > 0 {
			cells = append(cells, worstFirst(accesses))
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
	Counts
}

type row struct {
	Entry
	// Index is the entry point's place in the audit.
	Index int
	Cells [][]cell
	Counts
}

// blocks also returns the entry points that reach no owned table.
func (a *Audit) blocks() (blocks []block, idle []Entry) {
	byFile := map[string][]int{}
	for i, e := range a.Entries {
		if len(e.Accesses) == 0 {
			idle = append(idle, e)
		} else {
			byFile[e.Handler.File] = append(byFile[e.Handler.File], i)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		var entries []Entry
		for _, i := range byFile[file] {
			entries = append(entries, a.Entries[i])
		}
		b := block{File: file, Tables: tablesOf(entries...), Counts: count(entries...)}
		for n, e := range entries {
			r := row{Entry: e, Index: byFile[file][n], Counts: count(e)}
			for _, table := range b.Tables {
				r.Cells = append(r.Cells, e.cells(table))
			}
			b.Rows = append(b.Rows, r)
		}
		blocks = append(blocks, b)
	}
	return blocks, idle
}

// tableUse is the matrix's column for one table.
type tableUse struct {
	Table
	Counts
	// Uses have the worst verdict first.
	Uses []use
}

// use is an access with its entry point, whose place in the audit is Index.
type use struct {
	Access
	Entry string
	Index int
}

func (a *Audit) tableUses() (all []tableUse) {
	byTable, counts := map[string][]use{}, map[string]Counts{}
	for i, e := range a.Entries {
		for _, table := range tablesOf(e) {
			total := counts[table]
			for _, c := range e.cells(table) {
				total.add(c...)
				byTable[table] = append(byTable[table], use{c[0], e.Name, i})
			}
			counts[table] = total
		}
	}
	for _, t := range a.Tables {
		if uses := byTable[t.Name]; t.Owned {
			slices.SortStableFunc(uses, func(x, y use) int { return rank(x.Verdict) - rank(y.Verdict) })
			all = append(all, tableUse{t, counts[t.Name], uses})
		}
	}
	return all
}

// violations returns every violated access.
func (a *Audit) violations() (uses []use) {
	for i, e := range a.Entries {
		for _, access := range e.Accesses {
			if access.Verdict == violated {
				uses = append(uses, use{access, e.Name, i})
			}
		}
	}
	return uses
}
