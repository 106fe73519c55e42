package confine

import (
	"slices"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/schematest"
)

const ownedDDL = guardedDDL + `
CREATE ROLE keeper; CREATE ROLE jobs BYPASSRLS; CREATE ROLE org_owner; CREATE ROLE tenant_admin; CREATE ROLE night_worker;
GRANT CREATE ON SCHEMA public TO keeper;
ALTER TABLE docs ENABLE ROW LEVEL SECURITY;
CREATE POLICY own ON docs USING (org_id = my_org());
DROP VIEW owners_view;
`

func TestOwnersAgainstPostgreSQL(t *testing.T) {
	db := startPostgres(t)
	db.script(ownedDDL + guardedRows)
	const (
		view     = "CREATE VIEW v AS SELECT mark FROM docs; GRANT SELECT ON v TO app;"
		function = "CREATE FUNCTION v() RETURNS TABLE (mark integer) SECURITY DEFINER LANGUAGE sql AS 'SELECT mark FROM docs';"
		kept     = "ALTER TABLE docs OWNER TO keeper;"
	)
	for _, test := range []struct {
		ddl, from string
		leaks     bool
	}{
		{view, "v", true},
		{view + "ALTER VIEW v OWNER TO keeper", "v", false},
		{view + "ALTER TABLE v OWNER TO night_worker", "v", false},
		{view + "ALTER VIEW v OWNER TO jobs", "v", true},
		{view + kept + "ALTER VIEW v OWNER TO keeper", "v", true},
		{view + kept + "ALTER VIEW v OWNER TO keeper; ALTER TABLE docs FORCE ROW LEVEL SECURITY", "v", false},
		{view + "ALTER TABLE docs FORCE ROW LEVEL SECURITY", "v", true},
		{view + "ALTER VIEW v OWNER TO night_worker; CREATE POLICY wide ON docs TO night_worker USING (true)", "v", true},
		{"SET ROLE keeper;" + view + "RESET ROLE", "v", false},
		{"CREATE MATERIALIZED VIEW v AS SELECT mark FROM docs; GRANT SELECT ON v TO app; ALTER MATERIALIZED VIEW v OWNER TO keeper", "v", true},
		{function, "v()", true},
		{function + "ALTER FUNCTION v OWNER TO keeper", "v()", false},
		{function + kept + "ALTER FUNCTION v() OWNER TO keeper", "v()", true},
	} {
		s, text := schematest.Infer(t, ownedDDL+test.ddl, nil), "SELECT mark FROM "+test.from
		db.script("BEGIN;" + test.ddl)
		leaked := breached(db, "app", text)
		db.script("ROLLBACK")
		reported := slices.ContainsFunc(Policies(s), func(w Weakness) bool { return w.Kind == Bypass })
		if open := grades(parse(t, text), s) == "docs-"; leaked != test.leaks || reported != test.leaks || open != test.leaks {
			t.Errorf("%s\nleaked: %t, reported: %t, judged open: %t; want all %t", test.ddl, leaked, reported, open, test.leaks)
		}
	}
}

// Whatever its name, a role that does not bypass row security sees what its policies show.
func TestRoleNamesAgainstPostgreSQL(t *testing.T) {
	db := startPostgres(t)
	db.script(ownedDDL + guardedRows)
	for role, want := range map[string]string{"tenant_admin": "weak", "org_owner": "weak", "night_worker": "service", "service_role": "service", "jobs": ""} {
		policy := "CREATE POLICY wide ON docs TO " + role + " USING (true)"
		s := schematest.Infer(t, ownedDDL+policy, nil)
		got := list(Policies(s), func(Weakness) string { return "weak" }) + list(ServicePolicies(s), func(w Weakness) string { return map[string]string{role: "service"}[w.Role] })
		db.script("BEGIN")
		bypasses := breached(db, role, "SELECT mark FROM docs")
		db.script(policy)
		if !breached(db, role, "SELECT mark FROM docs") || bypasses != BypassesRowSecurity(s, role) || got != want {
			t.Errorf("%s: got %q, want %q; bypasses: %t", role, got, want, bypasses)
		}
		db.script("ROLLBACK")
	}
}

func TestRowSecurityThatIsMadeAtRunTime(t *testing.T) {
	const loop = `DO $$ DECLARE t text; BEGIN FOR t IN SELECT tablename FROM pg_tables LOOP EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY', t);`
	checkGrades(t, schematest.Infer(t, officeDDL+loop+`EXECUTE format('CREATE POLICY p ON %I USING (org_id = current_setting(%L))', t, 'app.org'); END LOOP; END $$`, nil), `
docs? | SELECT * FROM docs
docs+ | SELECT * FROM docs WHERE org_id = $1
drafts- | SELECT * FROM drafts`)
	checkGrades(t, schematest.Infer(t, officeDDL+loop+`END LOOP; END $$;
		CREATE POLICY p ON drafts USING (user_id = auth.uid()); CREATE POLICY p ON docs USING (true)`, nil), `
docs- | SELECT * FROM docs
drafts? | SELECT * FROM drafts`)
}
