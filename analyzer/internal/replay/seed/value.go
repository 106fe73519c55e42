package seed

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/replay/lite"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

// values holds the value of a class for each tenant.
type values [Victim + 1]syntax.Literal

// valuer chooses a value for each class.
type valuer struct {
	chosen map[*class]values
	// uses counts the values that are called after each name, and keys the numbers that differ by tenant.
	uses map[string]int
	keys int
}

func newValuer() *valuer { return &valuer{chosen: map[*class]values{}, uses: map[string]int{}} }

func (v *valuer) pair(c *class) Pair {
	chosen := v.of(c)
	return Pair{Caller: lite.Constant(chosen[Caller]), Victim: lite.Constant(chosen[Victim])}
}

func (v *valuer) of(c *class) values {
	c = c.root()
	if known, ok := v.chosen[c]; ok {
		return known
	}
	// A list that is its own item finds this.
	v.chosen[c] = values{}
	var chosen values
	for try := 0; try <= len(c.avoid); try++ {
		chosen = v.candidate(c, try)
		if !slices.ContainsFunc(c.avoid, func(other *class) bool {
			other = other.root()
			return v.chosen[other] == chosen || other.constant != nil && other.constant.Value == chosen[Caller].Value
		}) {
			break
		}
	}
	v.chosen[c] = chosen
	return chosen
}

func both(kind syntax.LiteralKind, value func(Tenant) string) values {
	return values{Caller: {Kind: kind, Value: value(Caller)}, Victim: {Kind: kind, Value: value(Victim)}}
}

func (v *valuer) candidate(c *class, try int) values {
	// step is what sets the victim's value apart.
	step := func(t Tenant) int {
		if c.apart && t == Victim {
			return 1
		}
		return 0
	}
	switch kind := kindOf(c); {
	case c.constant != nil:
		return values{Caller: *c.constant, Victim: *c.constant}
	case c.enum != nil:
		return both(syntax.String, func(t Tenant) string { return c.enum[(try+step(t))%len(c.enum)] })
	case c.element != nil || c.members != nil || kind == lite.List || kind == lite.JSON:
		return both(syntax.String, func(t Tenant) string { return v.document(c, t, try) })
	case kind == lite.Bool:
		return both(syntax.Number, func(t Tenant) string { return strconv.Itoa((try + step(t)) % 2) })
	case kind == lite.Time:
		year := 2020
		if c.rank != 0 {
			year = 2010 + c.rank + 900*min(max(c.rank, 0), 1)
		}
		day := v.use("") % 28
		return both(syntax.String, func(t Tenant) string { return fmt.Sprintf("%d-01-%02d 0%d:00:00", year, day+1, step(t)) })
	case kind == lite.Text:
		return v.text(c)
	}
	first := v.number(c, try)
	return both(syntax.Number, func(t Tenant) string { return strconv.FormatFloat(first+float64(step(t)), 'f', -1, 64) })
}

// kindOf decides the kind of a value, by its use and name where no type is declared.
func kindOf(c *class) lite.Kind {
	name := cmp.Or(c.name, c.hint)
	switch {
	case c.kind > lite.Text:
		return c.kind
	case c.rank != 0 && !c.apart, c.kind == lite.Untyped && strings.HasSuffix(name, "_at"):
		return lite.Time
	case c.kind == lite.Untyped && (c.low != nil || c.high != nil || c.tenancy || c.apart && strings.HasSuffix(name, "id")):
		return lite.Integer
	}
	return lite.Text
}

func (v *valuer) use(name string) int {
	v.uses[name]++
	return v.uses[name] - 1
}

func (v *valuer) text(c *class) values {
	name := cmp.Or(c.name, strings.ToLower(c.hint), "value")
	if n := v.use(name); n > 0 && c.param && v.use("new-"+name) == 0 {
		name = "new-" + name
	} else if n > 0 {
		name += strconv.Itoa(n + 1)
	}
	return both(syntax.String, func(t Tenant) string {
		suffix := ""
		if c.apart || !c.tested && !c.param {
			suffix = fmt.Sprint("-", t)
		}
		if c.width > 0 {
			return (name + strings.Repeat("x", c.width))[:max(c.width-len(suffix), 0)] + suffix
		}
		return name + suffix
	})
}

func (v *valuer) number(c *class, try int) float64 {
	n := 5.0
	switch {
	case c.tenancy:
		return float64(Caller)
	case c.apart:
		v.keys++
		n = float64(100*v.keys + int(Caller))
	case c.rank >= farRank:
		// Later than now, even in milliseconds.
		n = 4e12
	case c.rank > 0:
		n = float64(1000 * c.rank)
	case c.rank < 0:
		n = float64(max(2+c.rank, 0))
	}
	if c.low != nil {
		n = max(n, *c.low)
	}
	if n += float64(try); c.high != nil && n >= *c.high {
		return *c.high - float64(try)
	}
	return n
}

// document writes a list or an object as JSON.
func (v *valuer) document(c *class, t Tenant, try int) string {
	switch {
	case c.element != nil:
		return "[" + v.inside(c.element, t) + "]"
	case c.kind == lite.List:
		return fmt.Sprintf(`["item%d"]`, try+1)
	}
	var members []string
	for _, m := range c.members {
		members = append(members, jsonString(m.key)+":"+v.inside(m.value, t))
	}
	if c.apart {
		members = append(members, fmt.Sprintf(`"tenant":%d`, t))
	}
	if try > 0 {
		members = append(members, fmt.Sprintf(`"version":%d`, try))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (v *valuer) inside(c *class, t Tenant) string {
	c = c.root()
	switch value := v.of(c)[t]; {
	case value.Kind == syntax.Number, value.Kind == syntax.String && (c.members != nil || c.element != nil):
		return value.Value
	case value.Kind == syntax.String:
		return jsonString(value.Value)
	}
	return "null"
}

func jsonString(text string) string {
	quoted, _ := json.Marshal(text) // A string always has a JSON form.
	return string(quoted)
}
