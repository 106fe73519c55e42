package catalog

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// foreign stands for every dialect that we cannot read.
const foreign syntax.Dialect = "foreign"

// dialectWords holds the words in a path that name a dialect.
var dialectWords = map[string]syntax.Dialect{
	"postgres": syntax.Postgres, "postgresql": syntax.Postgres, "pg": syntax.Postgres, "pgsql": syntax.Postgres,
	"psql": syntax.Postgres, "supabase": syntax.Postgres, "sqlite": syntax.SQLite, "sqlite3": syntax.SQLite,
	"mysql": syntax.MySQL, "mariadb": syntax.MySQL, "cockroach": syntax.Postgres, "cockroachdb": syntax.Postgres, "crdb": syntax.Postgres,
	"clickhouse": foreign, "mssql": foreign, "sqlserver": foreign, "oracle": foreign, "cassandra": foreign, "spanner": foreign,
	"bigquery": foreign, "snowflake": foreign, "duckdb": foreign, "redshift": foreign,
}

// dialectMarks holds lower-cased text that only one dialect's DDL is likely to have.
var dialectMarks = map[syntax.Dialect][]string{
	syntax.Postgres: {"serial primary", "bigserial", "timestamptz", " jsonb", " bytea", "::", "$$", "gen_random_uuid", "create extension", "with time zone", "row level security", "create policy", " as identity"},
	syntax.SQLite:   {"autoincrement", "pragma ", "without rowid", "strftime(", "datetime('now", "virtual table", ") strict"},
	syntax.MySQL:    {"auto_increment", "engine=innodb", "engine = innodb", "utf8mb4", "on update current_timestamp", "unique key ", "int unsigned", "modify column", "tinyint(1)"},
	foreign:         {"mergetree", "nvarchar(max)", "identity(1,", "varchar2(", "string(max)", "create keyspace"},
}

// foreignDrivers marks Go code that speaks to a database whose DDL we cannot read.
var foreignDrivers = strings.Fields("clickhouse mssql sqlserver oracle godror cassandra gocql scylla spanner bigquery snowflake duckdb redshift cockroach tdengine firebird trino")

// hints is what a Go file shows of the dialect of its DDL.
type hints struct {
	marks         votes
	foreignDriver bool
}

var driverMarks = map[syntax.Dialect][]string{
	syntax.Postgres: {"/pgx", "/lib/pq", "postgres", "pgdriver", "/go-pg/"},
	syntax.SQLite:   {"sqlite", "libsql"},
	syntax.MySQL:    {"mysql"},
}

// driversOf returns the dialects of the drivers that the modules require directly.
func driversOf(modules []string) []syntax.Dialect {
	var direct string
	for _, dir := range modules {
		data, _ := os.ReadFile(filepath.Join(dir, "go.mod")) // only a hint
		for line := range strings.Lines(string(data)) {
			if !strings.Contains(line, "// indirect") && !strings.HasPrefix(line, "module") {
				direct += line
			}
		}
	}
	return slices.DeleteFunc(syntax.Dialects(), func(d syntax.Dialect) bool { return countMarks(direct, driverMarks[d]) == 0 })
}

func countMarks(text string, marks []string) int {
	count := 0
	for _, mark := range marks {
		if strings.Contains(text, mark) {
			count++
		}
	}
	return count
}

// dialectOfPath reads folders, and a file's name unless that describes a migration (add_mysql_sources).
func dialectOfPath(name string) syntax.Dialect {
	for _, element := range slices.Backward(strings.Split(strings.ToLower(name), "/")) {
		separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
		if versioned.MatchString(element) {
			separates = func(r rune) bool { return r == '.' }
		}
		for _, word := range strings.FieldsFunc(element, separates) {
			if d := dialectWords[word]; d != "" {
				return d
			}
		}
	}
	return ""
}

// votes weighs the evidence for each dialect.
type votes map[syntax.Dialect]int

func (v votes) ranked() []syntax.Dialect {
	ranked := slices.DeleteFunc(syntax.Dialects(), func(d syntax.Dialect) bool { return v[d] == 0 })
	slices.SortStableFunc(ranked, func(a, b syntax.Dialect) int { return cmp.Compare(v[b], v[a]) })
	return ranked
}

// evidence returns what the source itself shows. A declared dialect outweighs any marks.
func (s *source) evidence() votes {
	if d := cmp.Or(s.files[0].engine, dialectOfPath(s.files[0].path)); d != "" {
		return votes{d: 100}
	}
	found := votes{}
	for _, f := range s.files {
		if isDeclared(f.path) {
			continue // its words are the tool's
		}
		marks := f.hints.marks
		if !f.isGo() {
			marks = marksIn(f.text)
		}
		for d, count := range marks {
			found[d] += count
		}
	}
	return found
}

func marksIn(text string) votes {
	text, found := strings.ToLower(withoutLineComments(text)), votes{}
	for d, marks := range dialectMarks {
		found[d] = countMarks(text, marks)
	}
	return found
}

// withoutLineComments keeps prose, such as "the unique key", from counting as a dialect's mark.
func withoutLineComments(text string) string {
	var code strings.Builder
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "--")
		line, _, _ = strings.Cut(line, "// ")
		code.WriteString(line)
	}
	return code.String()
}

// rankDialects gives each file the dialects to try, and returns those of the whole project.
func rankDialects(sources []*source, in *inputs) []syntax.Dialect {
	const driverWeight = 1 << 20 // queries go through a driver, whatever other schemas lie around
	project := votes{}
	for _, d := range in.drivers {
		project[d] = driverWeight
	}
	evidence := make([]votes, len(sources))
	for i, s := range sources {
		evidence[i] = s.evidence()
		for d, weight := range evidence[i] {
			project[d] += min(weight, 100)
		}
	}
	likely := project.ranked()
	if in.cfg.Dialect != "" {
		likely = []syntax.Dialect{in.cfg.Dialect}
	}
	for i, s := range sources {
		own := evidence[i].ranked()
		for _, f := range s.files {
			f.silent = f.silent || evidence[i][foreign] > 0 || f.hints.foreignDriver
			// A lax grammar could read another's mistake as something else, so only dialects with evidence are tried.
			if f.dialects = union(own, likely); len(f.dialects) == 0 {
				f.dialects = syntax.Dialects()
			}
		}
	}
	return likely
}

// preferring lists every dialect, the likely ones first.
func preferring(likely []syntax.Dialect) []syntax.Dialect { return union(likely, syntax.Dialects()) }

func union[T comparable](first, second []T) []T {
	all := slices.Clone(first)
	for _, item := range second {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

// dialect is the one that the source's files are first tried in.
func (s *source) dialect() syntax.Dialect { return s.files[0].dialects[0] }
