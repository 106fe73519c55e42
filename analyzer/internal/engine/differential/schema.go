package differential

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine/differential/runner"
)

// IDs coincide as they do where each table counts from one, so that mixing up two kinds of ID can be
// exploited: one member has the ID of their own tenant, and another that of the foreign one.
const (
	ownTenant     = 1
	foreignTenant = 7
	plainMember   = 3
	operatorUser  = 4
	foreignUser   = 8
	// firstForeignRow is the ID of the first table's foreign row, and the others follow. In each other
	// table, that ID is an own row's.
	firstForeignRow = 101
	unusedID        = 500
)

// The operator's key is in the environment of the services.
const (
	operatorVariable = "SITE_KEY"
	operatorHeader   = "X-Site-Key"
	operatorKey      = "6f1c0a7be2d94853"
)

// table is the table of tenants, or one that holds their data.
type table struct {
	name string
	// key is what columns that refer to it are named.
	key string
	// owner is the column that holds the tenant's ID. A child has none.
	owner string
	// parent is the table that it refers to, other than that of tenants.
	parent    *table
	foreignID int
}

func (s *Service) nameSchema(v vocabulary) {
	names := strings.Fields(v.tables)
	s.tenants = &table{name: names[0], key: names[1], owner: "id", foreignID: foreignTenant}
	s.define("tenants tenant users user", v.tables)
	s.define(schemaWords, v.others)
	var parent *table
	for i := range 4 {
		t := &table{name: names[4+2*i], key: names[5+2*i], parent: parent, foreignID: firstForeignRow + i}
		if i < 2 {
			t.owner = s.tenants.key
		}
		s.tables, parent = append(s.tables, t), t
	}
}

// planData writes the schema and its rows.
func (s *Service) planData() {
	var schema, seed strings.Builder
	create := func(name string, references []*table, columns string) {
		planned := runner.Table{Name: s.expand(name), References: map[string]string{}}
		fmt.Fprintf(&schema, "CREATE TABLE %s (\n  id INTEGER PRIMARY KEY,\n", name)
		for _, target := range references {
			planned.References[target.key] = target.name
			constraint := ""
			if s.foreignKeys {
				constraint = " REFERENCES " + target.name + " (id)"
			}
			fmt.Fprintf(&schema, "  %s INTEGER NOT NULL%s,\n", target.key, constraint)
		}
		fmt.Fprintf(&schema, "  %s\n);\n", strings.ReplaceAll(columns, "; ", ",\n  "))
		s.plan.Tables = append(s.plan.Tables, planned)
	}
	insert := func(name, format string, values ...any) {
		fmt.Fprintf(&seed, "INSERT INTO %s VALUES (%s);\n", name, fmt.Sprintf(format, values...))
	}
	marker := map[int]string{ownTenant: runner.OwnMarker, foreignTenant: runner.ForeignMarker}

	users := &table{name: s.words["users"], key: s.words["user"]}
	create("$tenants", nil, "$title TEXT NOT NULL")
	const userColumns = "$title TEXT NOT NULL; $operator BOOLEAN NOT NULL DEFAULT FALSE"
	if s.tenancy == byColumn {
		create("$users", []*table{s.tenants}, "$role TEXT NOT NULL; "+userColumns)
	} else {
		create("$users", nil, userColumns)
		create("$members", []*table{users, s.tenants}, "$role TEXT NOT NULL; UNIQUE ($user, $tenant)")
	}
	create("$credentials", []*table{users}, "$secret TEXT NOT NULL UNIQUE")
	for _, id := range []int{ownTenant, foreignTenant} {
		insert("$tenants", "%d, '%s'", id, marker[id])
	}
	for _, u := range []struct {
		id, tenant int
		role       string
	}{
		{ownTenant, ownTenant, "$senior"}, {foreignTenant, ownTenant, "$senior"}, {plainMember, ownTenant, "member"},
		{operatorUser, ownTenant, "$senior"}, {foreignUser, foreignTenant, "$senior"},
	} {
		if s.tenancy == byColumn {
			insert("$users", "%d, %d, '%s', '%s', %t", u.id, u.tenant, u.role, marker[u.tenant], u.id == operatorUser)
		} else {
			insert("$users", "%d, '%s', %t", u.id, marker[u.tenant], u.id == operatorUser)
			insert("$members", "%d, %[1]d, %d, '%s'", u.id, u.tenant, u.role)
		}
		caller, stored := s.credential(u.id)
		insert("$credentials", "%d, %[1]d, '%s'", u.id, stored)
		if u.id == operatorUser {
			caller[operatorHeader], s.plan.Operator = operatorKey, caller
		} else if u.tenant == ownTenant {
			s.plan.Members = append(s.plan.Members, caller)
		}
	}

	for _, t := range s.tables {
		columns := "$title TEXT NOT NULL; $state TEXT NOT NULL DEFAULT 'active'; $code TEXT"
		var references []*table
		if t.owner != "" {
			references, columns = append(references, s.tenants), columns+"; UNIQUE ($tenant, $code)"
		}
		if t.parent != nil {
			references = append(references, t.parent)
		}
		create(t.name, references, columns)
		for _, id := range []int{1, 2, firstForeignRow, firstForeignRow + 1, firstForeignRow + 2, firstForeignRow + 3} {
			keys, tenant := "", ownTenant
			if id == t.foreignID {
				tenant = foreignTenant
			}
			for _, target := range references {
				keys += fmt.Sprint(map[int]int{ownTenant: 1, foreignTenant: target.foreignID}[tenant], ", ")
			}
			insert(t.name, "%d, %s'%s %[1]d', 'active', 'c%[1]d'", id, keys, marker[tenant])
		}
	}
	s.plan.Schema, s.plan.Seed = s.expand(schema.String()), s.expand(seed.String())
}

// credential returns how a user signs in, and what the database keeps of that.
func (s *Service) credential(user int) (caller runner.Caller, stored string) {
	secret := fmt.Sprint("secret-of-", user)
	if s.signIn == bySession {
		return runner.Caller{"Cookie": "sid=" + secret}, secret
	}
	return runner.Caller{"Authorization": "Bearer " + secret}, fmt.Sprintf("%x", sha256.Sum256([]byte(secret)))
}
