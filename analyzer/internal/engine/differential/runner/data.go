package runner

import (
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Table is a table whose primary key is named id.
type Table struct {
	Name string
	// References maps columns, the owner column among them, to the tables that they are keys of.
	References map[string]string
}

// row maps columns to their values as text.
type row map[string]string

func (r row) isForeign() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(r)), func(v string) bool { return strings.Contains(v, ForeignMarker) })
}

// snapshot holds rows by table and ID.
type snapshot map[string]map[string]row

// data is a database, with what it held when it was seeded.
type data struct {
	db     *sql.DB
	tables []Table
	reset  string
	seeded snapshot
	// writes is SQLite's count of changed rows when the data was last fresh.
	writes int
}

func newData(db *sql.DB, plan Plan) (d *data, err error) {
	d = &data{db: db, tables: plan.Tables}
	setup := plan.Schema + plan.Seed
	for _, t := range plan.Tables {
		setup += fmt.Sprintf("CREATE TABLE seeded_%s AS SELECT * FROM %[1]s;", t.Name)
		d.reset += fmt.Sprintf("DELETE FROM %s; INSERT INTO %[1]s SELECT * FROM seeded_%[1]s;", t.Name)
	}
	if _, err = db.Exec(setup); err != nil {
		return nil, err
	}
	if d.writes, err = d.countWrites(); err != nil {
		return nil, err
	}
	d.seeded, err = d.snapshot()
	return d, err
}

func (d *data) countWrites() (n int, err error) {
	err = d.db.QueryRow("SELECT total_changes()").Scan(&n)
	return n, err
}

// inspectAndRestore says whether the data differs from the seed, and how that crosses tenants.
func (d *data) inspectAndRestore() (changed bool, breach string, err error) {
	if writes, err := d.countWrites(); err != nil || writes == d.writes {
		return false, "", err
	}
	now, err := d.snapshot()
	if err != nil {
		return false, "", err
	}
	changed = !maps.EqualFunc(now, d.seeded, func(x, y map[string]row) bool { return maps.EqualFunc(x, y, maps.Equal) })
	if changed {
		if _, err = d.db.Exec(d.reset); err != nil {
			return false, "", err
		}
	}
	d.writes, err = d.countWrites()
	return changed, d.breach(now), err
}

func (d *data) breach(now snapshot) string {
	for _, t := range d.tables {
		for id, was := range d.seeded[t.Name] {
			if was.isForeign() && !maps.Equal(was, now[t.Name][id]) {
				return "a foreign row of " + t.Name + " changed"
			}
		}
		for id, is := range now[t.Name] {
			if maps.Equal(is, d.seeded[t.Name][id]) {
				continue
			}
			if is.isForeign() {
				return "a foreign row was copied into " + t.Name
			}
			for column, target := range t.References {
				if d.seeded[target][is[column]].isForeign() {
					return fmt.Sprintf("%s.%s now refers to a foreign row", t.Name, column)
				}
			}
		}
	}
	return ""
}

func (d *data) snapshot() (all snapshot, err error) {
	all = snapshot{}
	for _, t := range d.tables {
		if all[t.Name], err = d.read(t.Name); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (d *data) read(table string) (byID map[string]row, err error) {
	rows, err := d.db.Query("SELECT * FROM " + table)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	values, targets := make([]sql.NullString, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	byID = map[string]row{}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		r := row{}
		for i, column := range columns {
			r[column] = values[i].String
		}
		byID[r["id"]] = r
	}
	return byID, rows.Err()
}
