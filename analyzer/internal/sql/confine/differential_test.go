package confine

import (
	"flag"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/schematest"
)

var (
	statementCount = flag.Int("statements", 1500, "how many statements to generate for each engine")
	seed           = flag.Uint64("seed", 1, "the seed of generated statements and policies")
)

func TestAgainstSQLite(t *testing.T)     { differential(t, startSQLite(t), syntax.SQLite) }
func TestAgainstPostgreSQL(t *testing.T) { differential(t, startPostgres(t), syntax.Postgres) }
func TestAgainstMariaDB(t *testing.T)    { differential(t, startMariaDB(t), syntax.MySQL) }

// differential runs generated statements, and fails if one shows or changes a foreign row through
// a reference that was judged confined.
func differential(t *testing.T, db engine, dialect syntax.Dialect) {
	s := schematest.Infer(t, twoTenantsDDL, nil)
	g := &generator{Rand: rand.New(rand.NewPCG(*seed, uint64(len(dialect)))), postgres: dialect == syntax.Postgres, mysql: dialect == syntax.MySQL}
	db.script(twoTenantsDDL)
	var ran, confined, leaking, failures int
	for i := 0; i < *statementCount && failures < 10; i++ {
		if i%100 == 0 {
			db.script("DELETE FROM " + strings.Join(append(slices.Compact(slices.Clone(markedTables)), "users", "regions"), "; DELETE FROM ") + ";" + twoTenants(g.Rand))
		}
		text, written := g.statement()
		stmt := parse(t, text, dialect)
		tr := trial{db: db, stmt: stmt, verdict: Judge(stmt, s)}
		for range 2 {
			tr.args = []int{1, 1, 1, pick(g.Rand, null, 0, 1, 2, 2, 3), pick(g.Rand, null, 0, 1, 2, 2, 4)}
			if written == "" {
				tr.read()
			} else {
				tr.write(written)
			}
			if tr.fault != "" {
				t.Errorf("%s, with %v:\n%s", tr.fault, tr.args, text)
				failures++
				break
			}
		}
		ran, confined, leaking = ran+count(tr.ran), confined+count(tr.ran && tr.confined), leaking+count(tr.leaked)
	}
	t.Logf("%d statements: %d ran, %d had a result or write judged confined, %d reached a foreign row elsewhere", *statementCount, ran, confined, leaking)
	if ran < *statementCount*9/10 || confined < ran/5 || leaking < ran/5 {
		t.Error("too few statements ran, were confined or leaked for the test to mean anything")
	}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// trial is one statement's runs.
type trial struct {
	db      engine
	stmt    *syntax.Statement
	verdict *Verdict
	args    []int

	ran, confined, leaked bool
	fault                 string
}

func kindOf(ref *Ref, name string) string {
	columns := generatedTables[ref.Table.Name]
	return columns[slices.IndexFunc(columns, func(c column) bool { return c.name == name })].kind
}

// holds evaluates a reference's limit for the arguments, as the driver does.
func (tr *trial) holds(ref *Ref) bool {
	return ref.Filter.Confines(func(l *RowFilter) bool {
		switch l.Op {
		case Keyed:
			return l.Predicate.Param != NoParam && tr.stmt.Params[l.Predicate.Param].Position == trustedParams[kindOf(l.Predicate.Ref, l.Predicate.Column)]
		case IfZero:
			return tr.args[tr.stmt.Params[l.Param].Position-1] > 0
		case IfSet:
			return tr.args[tr.stmt.Params[l.Param].Position-1] == null
		}
		return false
	})
}

func (tr *trial) observe(confined, foreign bool, fault string) {
	tr.confined, tr.leaked = tr.confined || confined, tr.leaked || foreign
	if confined && foreign {
		tr.fault = fault
	}
}

func (tr *trial) read() {
	rows, err := tr.db.query(tr.stmt.Text, tr.args...)
	if err != nil {
		return
	}
	tr.ran = true
	for i, output := range tr.verdict.Outputs {
		if !strings.HasPrefix(output.Name, "m") || len(output.Sources) == 0 {
			continue
		}
		open := slices.ContainsFunc(output.Sources, func(s Source) bool { return s.Ref.Table.Owned() && !tr.holds(s.Ref) })
		tr.observe(!open, slices.ContainsFunc(rows, func(row []int) bool { return row[i] > 1 }), output.Name+" shows a foreign row")
		for _, check := range output.Sources[0].Ref.Checks {
			key := tr.verdict.Outputs[check]
			trusted := key.Plain && trustedParams[kindOf(key.Sources[0].Ref, key.Sources[0].Column)] > 0
			if trusted && output.Plain && slices.ContainsFunc(rows, func(row []int) bool { return row[check] == 1 && row[i] > 1 }) {
				tr.fault = key.Name + " is the caller's, but " + output.Name + " shows a foreign row"
			}
		}
	}
}

func (tr *trial) write(table string) {
	intact := func() int {
		rows, err := tr.db.query("SELECT count(*) FROM " + table + " WHERE mark = 2 AND touched = 0")
		if err != nil {
			tr.fault = err.Error()
			return null
		}
		return rows[0][0]
	}
	before := intact()
	tr.db.script("BEGIN")
	defer tr.db.script("ROLLBACK")
	if _, err := tr.db.query(tr.stmt.Text, tr.args...); err != nil {
		return
	}
	tr.ran = true
	open := slices.ContainsFunc(tr.verdict.Refs, func(r *Ref) bool { return r.Access > Insert && !tr.holds(r) })
	tr.observe(!open, intact() != before, "a foreign row was changed")
}
