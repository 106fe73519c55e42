package config

import (
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// decoder fills a Config from YAML nodes, and gathers every fault with its line.
type decoder struct {
	*Config
	errs []error
}

// fields maps each key that a mapping may have to what reads its value.
type fields map[string]func(key string, value *yaml.Node)

func (d *decoder) fail(at *yaml.Node, format string, args ...any) {
	d.errs = append(d.errs, d.Errorf(at.Line, format, args...))
}

func (d *decoder) settings(n *yaml.Node) {
	d.lines = map[[2]string]int{}
	var dialect string
	d.object("the configuration", n, fields{
		"dialect":            d.choice(&dialect, "postgres", "sqlite", "mysql"),
		"schema":             d.list(&d.Schema, d.glob),
		"owner_columns":      d.ownerColumns,
		"tables":             func(key string, n *yaml.Node) { d.pairs(key, n, d.table) },
		"audit_tables":       d.list(&d.AuditTables, d.name),
		"idempotent_deletes": d.flag(&d.IdempotentDeletes),
		"disable":            d.list(&d.Disable, d.text),
		"min_severity":       d.choice(&d.MinSeverity, "warning", "error"),
		"fail_on":            d.choice(&d.FailOn, "warning", "error"),
		"exclude":            d.list(&d.Exclude, d.glob),
		"guards":             d.list(&d.Guards, d.guard),
		"principals":         d.list(&d.Principals, d.qualified),
		"operators":          d.list(&d.Operators, d.symbol),
		"no_checks":          d.list(&d.NoChecks, d.symbol),
		"budget":             d.budget,
		"roots":              d.list(&d.Roots, d.text),
		"sinks":              d.sinks,
		"entry_points":       d.list(&d.EntryPoints, d.qualified),
	})
	d.Dialect = syntax.Dialect(dialect)
}

func (d *decoder) ownerColumns(key string, n *yaml.Node) {
	d.list(&d.OwnerColumns, d.name)(key, n)
	d.SingleTenant = len(d.OwnerColumns) == 0
}

func (d *decoder) budget(key string, n *yaml.Node) {
	if n.ShortTag() != "!!int" || n.Decode(&d.Budget) != nil || d.Budget < 1 || d.Budget > MaxBudget {
		d.fail(n, "%s must be a whole number from 1 to %d, not %q", key, MaxBudget, n.Value)
	}
}

func (d *decoder) table(key, n *yaml.Node) {
	name, t := d.name("a table's name", key), Table{Line: key.Line}
	d.object("table "+name, n, fields{
		"parent":  func(key string, n *yaml.Node) { t.Parent = d.name(key, n) },
		"via":     func(key string, n *yaml.Node) { t.Via = d.name(key, n) },
		"global":  d.flag(&t.Global),
		"shared":  d.flag(&t.Shared),
		"private": d.list(&t.Private, d.name),
		"secret":  d.list(&t.Secret, d.name),
		"public":  d.list(&t.Public, d.name),
		"owner":   d.list(&t.Owner, d.name),
	})
	switch {
	case t.Via != "" && t.Parent == "":
		d.fail(key, "table %s has via but no parent", name)
	case t.Global && (t.Parent != "" || len(t.Owner) > 0):
		d.fail(key, "table %s is global, so it can have no owner or parent", name)
	}
	if d.Tables == nil {
		d.Tables = map[string]Table{}
	}
	d.Tables[name] = t
}

func (d *decoder) sinks(_ string, list *yaml.Node) {
	for _, n := range items(list) {
		sink := Sink{SQL: -1, Args: -1}
		before := len(d.errs)
		d.object("a sink", n, fields{
			"function": func(key string, n *yaml.Node) { sink.Function = d.qualified(key, n) },
			"sql":      d.index(&sink.SQL),
			"args":     d.index(&sink.Args),
		})
		switch {
		case len(d.errs) > before:
		case sink.Function == "" || sink.SQL < 0:
			d.fail(n, "a sink needs both function and sql")
		case sink.Args == sink.SQL:
			d.fail(n, "a sink's sql and args must be different arguments")
		case sink.Args < 0:
			sink.Args = sink.SQL + 1
		}
		d.lines[[2]string{"sinks", sink.Function}] = n.Line
		d.Sinks = append(d.Sinks, sink)
	}
}

func (d *decoder) object(what string, n *yaml.Node, known fields) {
	d.pairs(what, n, func(key, value *yaml.Node) {
		switch read := known[key.Value]; {
		case read == nil:
			d.fail(key, "unknown key %q in %s; the keys are %s", key.Value, what, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		case !isNull(value):
			read(key.Value, value)
		}
	})
}

func (d *decoder) pairs(what string, n *yaml.Node, visit func(key, value *yaml.Node)) {
	if n.Kind != yaml.MappingNode {
		d.fail(n, "%s must be a mapping of keys to values", what)
		return
	}
	seen := map[string]int{}
	for i := 0; i < len(n.Content); i += 2 {
		key := n.Content[i]
		folded := strings.ToLower(key.Value)
		if line, again := seen[folded]; again {
			d.fail(key, "%q is already set on line %d", key.Value, line)
		}
		seen[folded] = key.Line
		visit(key, resolved(n.Content[i+1]))
	}
}

func (d *decoder) list(into *[]string, item func(key string, n *yaml.Node) string) func(string, *yaml.Node) {
	return func(key string, list *yaml.Node) {
		for _, n := range items(list) {
			value := item(key, n)
			*into = append(*into, value)
			d.lines[[2]string{key, value}] = n.Line
		}
	}
}

func (d *decoder) choice(into *string, allowed ...string) func(string, *yaml.Node) {
	return func(key string, n *yaml.Node) {
		if *into = strings.ToLower(n.Value); !slices.Contains(allowed, *into) {
			d.fail(n, "%s must be one of %s, not %q", key, strings.Join(allowed, ", "), n.Value)
		}
	}
}

func (d *decoder) flag(into *bool) func(string, *yaml.Node) {
	return func(key string, n *yaml.Node) {
		if n.Decode(into) != nil {
			d.fail(n, "%s must be true or false, not %q", key, n.Value)
		}
	}
}

func (d *decoder) index(into *int) func(string, *yaml.Node) {
	return func(key string, n *yaml.Node) {
		if n.ShortTag() != "!!int" || n.Decode(into) != nil || *into < 0 {
			d.fail(n, "%s must be an argument's position, counted from 0, not %q", key, n.Value)
		}
	}
}

func (d *decoder) text(key string, n *yaml.Node) string {
	if n.Kind != yaml.ScalarNode || isNull(n) || n.Value == "" {
		d.fail(n, "%s needs a name or path here", key)
	}
	return n.Value
}

// name reads a table's or column's name.
func (d *decoder) name(key string, n *yaml.Node) string {
	if strings.Contains(n.Value, ",") {
		d.fail(n, "%s has a comma inside a name; write a list as [a, b]", key)
	}
	return strings.ToLower(d.text(key, n))
}

func (d *decoder) qualified(key string, n *yaml.Node) string {
	if name := d.text(key, n); name != "" && !strings.Contains(name, ".") {
		d.fail(n, "%s needs a name with its package's path, such as example.com/app/auth.%s", key, name)
	}
	return Canonical(n.Value)
}

// The names of the database's own checks.
const (
	// RowSecurity stands for the policies, as they bind the role that the program connects as.
	RowSecurity = "row_security"
	// TriggerPrefix starts the name of a trigger.
	TriggerPrefix = "trigger:"
)

// guard is qualified, or else the name of a check that the database makes.
func (d *decoder) guard(key string, n *yaml.Node) string {
	if n.Value == RowSecurity || strings.HasPrefix(n.Value, TriggerPrefix) {
		return d.text(key, n)
	}
	return d.qualified(key, n)
}

// symbol reads a name from the program or from its schema.
func (d *decoder) symbol(key string, n *yaml.Node) string { return Canonical(d.text(key, n)) }

func (d *decoder) glob(key string, n *yaml.Node) string {
	if _, err := path.Match(d.text(key, n), ""); err != nil {
		d.fail(n, "%s has the malformed pattern %q", key, n.Value)
	}
	return n.Value
}

// items lets a lone value stand for a list of one.
func items(n *yaml.Node) []*yaml.Node {
	if n.Kind != yaml.SequenceNode {
		return []*yaml.Node{n}
	}
	list := make([]*yaml.Node, len(n.Content))
	for i, item := range n.Content {
		list[i] = resolved(item)
	}
	return list
}

func resolved(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }
