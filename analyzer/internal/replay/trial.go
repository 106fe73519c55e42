package replay

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/replay/lite"
	"github.com/tenantvet/tenantvet/analyzer/internal/replay/sandbox"
	"github.com/tenantvet/tenantvet/analyzer/internal/replay/seed"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
)

// trial is a seeded database. Each run in it is rolled back.
type trial struct {
	*replay
	scenario *seed.Scenario
	db       *sandbox.DB
	// setup holds the statements that built it.
	setup []string
	notes []string
	// owners says whose each seeded row is.
	owners map[rowID]seed.Tenant
}

type rowID struct {
	table string
	id    int64
}

// build makes the database. A CHECK constraint that the rows fail is left out, and noted.
func (c *replay) build(scenario *seed.Scenario) (*trial, error) {
	for {
		db, err := sandbox.Open(c.deadline)
		if err != nil {
			return nil, err
		}
		t := &trial{replay: c, scenario: scenario, db: db, owners: map[rowID]seed.Tenant{}}
		if err = t.populate(); err == nil {
			return t, nil
		}
		db.Close()
		_, check, failed := strings.Cut(err.Error(), "CHECK constraint failed: ")
		if !failed || c.skip[check] {
			return nil, fmt.Errorf("the tables cannot be built and filled: %w", err)
		}
		c.skip[check] = true
	}
}

func (t *trial) populate() error {
	for _, table := range t.scenario.Tables {
		statements, notes := lite.Create(table, t.scenario.Tables, t.schema, t.skip)
		t.setup, t.notes = append(t.setup, statements...), slices.Concat(t.notes, notes, describeTable(table))
	}
	for _, view := range t.scenario.Views {
		statement, notes, err := lite.CreateView(view, t.schema)
		if err != nil {
			return err
		}
		t.setup, t.notes = append(t.setup, statement), append(t.notes, notes...)
	}
	if _, err := t.runAll(t.setup); err != nil {
		return err
	}
	for _, row := range t.scenario.Rows {
		insert := "INSERT INTO " + lite.Name(row.Table.Name) + " DEFAULT VALUES"
		if len(row.Columns) > 0 {
			insert = fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s)", lite.Name(row.Table.Name), lite.Names(row.Columns), strings.Join(row.Values, ", "))
		}
		t.setup = append(t.setup, insert)
		t.db.OnWrite = func(_ string, id int64) { t.owners[rowID{row.Table.Name, id}] = row.Tenant }
		if _, err := t.db.Run(insert); err != nil {
			return err
		}
	}
	t.db.OnWrite = nil
	if t.enforcesKeys() {
		return t.db.EnforceForeignKeys()
	}
	return nil
}

// enforcesKeys is false for a read, which is tested by taking rows away.
func (t *trial) enforcesKeys() bool { return t.ref.Access != confine.Read }

func describeTable(t *lite.Table) []string {
	switch {
	case t.Definition == nil:
		return []string{"no DDL was found for " + t.Name + ", so its columns are inferred"}
	case t.Extra != nil:
		return []string{t.Name + " is given columns that its DDL lacks: " + strings.Join(t.Extra, ", ")}
	}
	return nil
}

// runAll returns the result of the step that has one.
func (t *trial) runAll(steps []string) (result sandbox.Result, err error) {
	for _, step := range steps {
		got, err := t.db.Run(step)
		if err != nil {
			return result, err
		}
		if len(got.Columns) > 0 {
			result = got
		}
	}
	return result, nil
}

// effect is what a run did.
type effect struct {
	// refusal is the error that the statement raised as it ran.
	refusal error
	result  sandbox.Result
	changes []change
}

// change is a row that was written. Its values are nil where it did not exist.
type change struct {
	rowID
	owner         seed.Tenant
	columns       []string
	before, after []string
}

// state holds the rows of some tables.
type state map[rowID][]string

// watched returns the tables whose changes are evidence. What a write reads can end up in any.
func (t *trial) watched() (tables []*lite.Table) {
	for _, table := range t.scenario.Tables {
		if t.ref.Access != confine.Read && table.Name != t.ref.Table.Name {
			continue
		}
		if slices.ContainsFunc(t.verdict.Refs, func(r *confine.Ref) bool { return r.Access != confine.Read && r.Table.Name == table.Name }) {
			tables = append(tables, table)
		}
	}
	return tables
}

func (t *trial) snapshot(tables ...*lite.Table) (state, error) {
	rows := state{}
	for _, table := range tables {
		result, err := t.db.Run("SELECT _rowid_, * FROM " + lite.Name(table.Name))
		if err != nil {
			return nil, err
		}
		for _, row := range result.Rows {
			id, err := strconv.ParseInt(row[0], 10, 64)
			if err != nil {
				return nil, fmt.Errorf("the rows of %s have no rowid: %w", table.Name, err)
			}
			rows[rowID{table.Name, id}] = row[1:]
		}
	}
	return rows, nil
}

// removal takes one tenant's rows out of the finding's table.
func (t *trial) removal(tenant seed.Tenant) string {
	var ids []string
	for row, owner := range t.owners {
		if owner == tenant && row.table == t.ref.Table.Name {
			ids = append(ids, strconv.FormatInt(row.id, 10))
		}
	}
	slices.Sort(ids)
	return "DELETE FROM " + lite.Name(t.ref.Table.Name) + " WHERE _rowid_ IN (" + strings.Join(ids, ", ") + ")"
}

// run runs steps after a prelude, and undoes both. Its error says that they could not be run at all.
func (t *trial) run(steps []string, prelude ...string) (e effect, err error) {
	if _, err := t.runAll(append([]string{"BEGIN"}, prelude...)); err != nil {
		return e, err
	}
	// This fails only where the statement has rolled back by itself, or the sandbox is spent.
	defer func() { _, _ = t.db.Run("ROLLBACK") }()
	before, err := t.snapshot(t.watched()...)
	if err != nil {
		return e, err
	}
	touched := map[rowID]bool{}
	t.db.OnWrite = func(table string, id int64) { touched[rowID{table, id}] = true }
	e.result, err = t.runAll(steps)
	t.db.OnWrite = nil
	var rejected *sandbox.RejectedError
	if errors.As(err, &rejected) || errors.Is(err, sandbox.ErrLimit) {
		return e, err
	}
	if err != nil {
		return effect{refusal: err}, nil
	}
	after, err := t.snapshot(t.watched()...)
	e.changes = t.compare(before, after, touched)
	return e, err
}

// compare lists the rows that differ, or that SQLite says it wrote.
func (t *trial) compare(before, after state, touched map[rowID]bool) (changes []change) {
	for _, table := range t.watched() {
		var ids []int64
		for _, rows := range []state{before, after} {
			for row := range rows {
				if row.table == table.Name && (touched[row] || !slices.Equal(before[row], after[row])) {
					ids = append(ids, row.id)
				}
			}
		}
		slices.Sort(ids)
		for _, id := range slices.Compact(ids) {
			c := change{rowID: rowID{table.Name, id}, columns: table.AllColumns()}
			if c.before, c.after = before[c.rowID], after[c.rowID]; c.before != nil {
				c.owner = t.owners[c.rowID]
			}
			changes = append(changes, c)
		}
	}
	return changes
}
