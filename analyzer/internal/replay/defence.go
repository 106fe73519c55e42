package replay

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/replay/lite"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/catalog"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine/triggers"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// unreplayedDefence names something in the real database that might stop the statement, and that the
// sandbox lacks. With one of these left out, a replay shows nothing.
func (c *replay) unreplayedDefence() error {
	if len(c.verdict.Unread) > 0 {
		return fmt.Errorf("the statement calls the stored routine %s, which is not replayed", c.verdict.Unread[0])
	}
	for _, ref := range c.verdict.Refs {
		def := ref.Table.Definition
		if c.schema.Catalog.UnknownRowSecurity && ref.Table.Owned() {
			return fmt.Errorf("DDL that is made at run time may put row security on %s, and SQLite has none", ref.Table.Name)
		}
		if def == nil {
			continue
		}
		if def.RowSecurity {
			return fmt.Errorf("the row security of %s is not replayed, since SQLite has none", ref.Table.Name)
		}
		for _, trigger := range triggers.FiredBy(ref) {
			if !c.onlyStampsTime(trigger) {
				return fmt.Errorf("the trigger %s on %s is not replayed, and may refuse or change the write", trigger.Name, ref.Table.Name)
			}
		}
		for _, check := range def.Checks {
			if c.mayGuard(check, ref) && !lite.Evaluates(check.Expr, ref.Table, c.schema) {
				return fmt.Errorf("a CHECK constraint of %s, which SQLite cannot evaluate, may refuse the write", ref.Table.Name)
			}
		}
	}
	return nil
}

// mayGuard reports whether a constraint on the rows that a reference writes could depend on whose they
// are, or on who is calling.
func (c *replay) mayGuard(check catalog.Check, ref *confine.Ref) (may bool) {
	if ref.Access == confine.Read || ref.Access == confine.Delete || c.Kind == finding.Misses {
		return false
	}
	syntax.Walk(check.Expr, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Column:
			role := ref.Table.Role(n.Name)
			may = may || role == ownership.Owner || role == ownership.Parent
		case *syntax.Call:
			may = may || lite.IsSession(n) || c.schema.Catalog.Function(n.Schema, n.Name) != nil
		}
		return !may
	})
	return may
}

const presentTime = `(now \( \)|clock_timestamp \( \)|current_timestamp|datetime \( 'now' \))`

// timeStamp matches the words of a trigger that keeps a column such as updated_at, in each dialect.
var timeStamp = regexp.MustCompile(`^(for each row )?(begin )?((set )?new \. \S+ (: )?= ` + presentTime +
	`( ;)? ?|update \S+ set \S+ = ` + presentTime + ` where \S+ = (new|old) \. \S+ ; )+(return new ; )?(end( ;)?)?$`)

func (c *replay) onlyStampsTime(t *catalog.Trigger) bool {
	body := t.Source
	if fn := c.schema.Catalog.Function(t.Function.Schema, t.Function.Name); fn != nil {
		body = fn.Definition.Source
	}
	var words []string
	for _, token := range syntax.Tokens(body, "") {
		words = append(words, strings.ToLower(token.Text))
	}
	return timeStamp.MatchString(strings.Join(words, " "))
}
