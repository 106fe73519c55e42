package replay

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/replay/lite"
	"github.com/tenantvet/tenantvet/analyzer/internal/replay/sandbox"
	"github.com/tenantvet/tenantvet/analyzer/internal/replay/seed"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
)

// observation says whether a run did to one tenant what the finding is about.
type observation struct {
	effect
	reached bool
	// rows are the evidence.
	rows []Row
	// prelude is what was run first.
	prelude []string
}

func (t *trial) observe(steps []string, tenant seed.Tenant) (observation, error) {
	if t.ref.Access == confine.Read {
		o, err := t.observeRead(steps, tenant)
		if err != nil || o.reached || o.refusal != nil {
			return o, err
		}
		// Under LIMIT, EXISTS or max(), one tenant's row can hide the other's.
		return t.observeRead(steps, tenant, t.removal(seed.Caller+seed.Victim-tenant))
	}
	e, err := t.run(steps)
	o := observation{effect: e}
	if err != nil || e.refusal != nil {
		return o, err
	}
	counts := func(c change) bool { return c.owner == tenant }
	if t.Kind == finding.Stores {
		if counts, err = t.holdsKeyOf(tenant); err != nil {
			return o, err
		}
	}
	for _, c := range e.changes {
		if counts(c) {
			o.reached, o.rows = true, append(o.rows, t.shown(c))
		}
	}
	return o, nil
}

// observeRead finds that a run depends on a tenant's rows if it comes out otherwise without them.
func (t *trial) observeRead(steps []string, tenant seed.Tenant, prelude ...string) (observation, error) {
	with, err := t.run(steps, prelude...)
	o := observation{effect: with, prelude: prelude}
	if err != nil || with.refusal != nil {
		return o, err
	}
	without, err := t.run(steps, slices.Concat(prelude, []string{t.removal(tenant)})...)
	if err != nil || without.refusal != nil || slices.Equal(t.lines(with), t.lines(without)) {
		return o, err
	}
	again, err := t.run(steps, prelude...)
	// Where chance or the clock plays a part, only the number of rows is evidence.
	if o.reached = slices.Equal(t.lines(with), t.lines(again)) || len(t.lines(with)) != len(t.lines(without)); !o.reached {
		return o, err
	}
	o.rows = gained(with.result, without.result)
	for _, c := range with.changes {
		o.rows = append(o.rows, t.shown(c))
	}
	return o, err
}

// gained returns the rows of a result that another lacks, or has fewer of.
func gained(with, without sandbox.Result) (rows []Row) {
	others := map[string]int{}
	for _, values := range without.Rows {
		others[strings.Join(values, ",")]++
	}
	for _, values := range with.Rows {
		key := strings.Join(values, ",")
		if others[key]--; others[key] < 0 {
			row := Row{Effect: "returned"}
			for i, value := range values {
				row.Values = append(row.Values, Value{Column: with.Columns[i], Value: timeless(value)})
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// lines spells an effect for comparing. The key that a new row gets depends on every other row, and
// so is left out.
func (t *trial) lines(e effect) (lines []string) {
	var counted []string
	add := func(prefix string, columns, values []string) {
		for i, value := range values {
			if !slices.Contains(counted, columns[i]) {
				prefix += " " + value
			}
		}
		lines = append(lines, prefix)
	}
	for _, c := range e.changes {
		if table := t.schema.Table(c.table); c.before == nil && table != nil && len(table.PrimaryKey) == 1 {
			counted = append(counted, table.PrimaryKey[0])
		}
		add(c.table, c.columns, c.after)
	}
	for _, row := range e.result.Rows {
		add("", e.result.Columns, row)
	}
	slices.Sort(lines)
	return lines
}

// holdsKeyOf returns the test that a row, which was not the victim's, now holds a tenant's owner
// value or the key of one of its rows in the column at fault.
func (t *trial) holdsKeyOf(tenant seed.Tenant) (func(change) bool, error) {
	var keys []string
	if t.ChoosesOwner {
		keys = append(keys, t.scenario.Owner(t.ref.Table)[tenant])
	} else if target := t.built(t.ref.Table.Reference(t.Column)); target != nil {
		rows, err := t.snapshot(target)
		if err != nil {
			return nil, err
		}
		at := slices.Index(target.AllColumns(), t.ref.Table.ReferenceKey(t.Column))
		for row, values := range rows {
			if t.owners[row] == tenant && at >= 0 {
				keys = append(keys, values[at])
			}
		}
	}
	return func(c change) bool {
		at := slices.Index(c.columns, t.Column)
		return at >= 0 && c.after != nil && c.owner != seed.Victim &&
			slices.ContainsFunc(keys, func(key string) bool {
				return key != "NULL" && strings.Trim(key, "'") == strings.Trim(c.after[at], "'")
			})
	}, nil
}

func (t *trial) built(table *ownership.Table) *lite.Table {
	for _, built := range t.scenario.Tables {
		if table != nil && built.Name == table.Name {
			return built
		}
	}
	return nil
}

// shown keeps of a written row what identifies it and what changed.
func (t *trial) shown(c change) Row {
	row := Row{Effect: "updated", Table: c.table, Tenant: int(c.owner)}
	values := c.after
	switch {
	case c.before == nil:
		row.Effect = "inserted"
	case c.after == nil:
		row.Effect, values = "deleted", c.before
	}
	table := t.schema.Table(c.table)
	var rest []Value
	for i, column := range c.columns {
		v := Value{Column: column, Value: timeless(values[i])}
		if row.Effect == "updated" && c.before[i] != values[i] {
			v.Was = timeless(c.before[i])
		}
		identifies := table != nil && (slices.Contains(table.PrimaryKey, column) || slices.Contains(table.Owners, column) ||
			len(table.Owners) == 0 && table.Role(column) == ownership.Parent)
		switch {
		case v.Value == "NULL" && v.Was == "":
		case identifies || column == t.Column:
			row.Values = append(row.Values, v)
		case v.Was != "" || row.Effect != "updated":
			rest = append(rest, v)
		}
	}
	row.Values = append(row.Values, rest...)
	return row
}

// timeless hides the time of the run, which a statement that runs as written can store, so that
// the output is the same each time.
func timeless(value string) string {
	now := time.Now().UTC()
	seconds, err := strconv.ParseInt(strings.Trim(value, "'"), 10, 64)
	near := func(n int64) bool { return err == nil && max(n-now.Unix(), now.Unix()-n) < 60 }
	if strings.HasPrefix(value, now.Format("'2006-01-02")) || near(seconds) || near(seconds/1000) {
		return "(now)"
	}
	return value
}
