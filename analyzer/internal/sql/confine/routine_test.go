package confine

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/schematest"
)

// Org 1 is the caller's. Each row of org 2 has 2 in n.
const (
	shedDDL = `
CREATE TABLE orgs (id integer PRIMARY KEY);
CREATE TABLE sheds (id integer PRIMARY KEY, org_id integer NOT NULL, n integer NOT NULL, FOREIGN KEY (org_id) REFERENCES orgs (id));
CREATE TABLE tools (id integer PRIMARY KEY, shed_id integer NOT NULL, n integer NOT NULL, FOREIGN KEY (shed_id) REFERENCES sheds (id));
`
	shedRows = `INSERT INTO orgs VALUES (1), (2); INSERT INTO sheds VALUES (1, 1, 1), (2, 2, 2); INSERT INTO tools VALUES (1, 1, 1), (2, 2, 2);`
)

var expand = strings.NewReplacer(
	"WRITE", "UPDATE sheds SET n = 0 WHERE id = k", "OURS", "FROM sheds WHERE id = k AND org_id = o", "REFUSE", "SIGNAL SQLSTATE '45000'").Replace

// worstGrade grades all that a statement shows, changes or refers to, with ? also for SQL that is unread.
func worstGrade(stmt *syntax.Statement, s *ownership.Schema) string {
	v, all := Judge(stmt, s), ""
	if v.Unread != nil {
		all = "?"
	}
	for _, ref := range v.Refs {
		if ref.Table.Owned() && (ref.Exposed && ref.Access == Read || ref.Access > Insert) {
			all += grade(stmt, ref)
		}
		for _, store := range ref.Stores {
			if store.Filter != nil {
				all += grade(stmt, &Ref{Filter: store.Filter})
			}
		}
	}
	for _, worst := range []string{"-", "?"} {
		if strings.Contains(all, worst) {
			return worst
		}
	}
	return "+"
}

// crosses calls a routine as org 1 with org 2's key, and reports whether it showed or changed what org 2 has.
func crosses(db engine, call string) bool {
	db.script("BEGIN")
	defer db.script("ROLLBACK")
	db.script("SAVEPOINT attempt")
	rows, err := db.query(call, 1, 2)
	if _, postgres := db.(postgresEngine); err != nil && postgres {
		db.script("ROLLBACK TO attempt")
	}
	left, err := db.query(`SELECT count(*), sum(n) FROM (SELECT n FROM sheds WHERE org_id = 2 UNION ALL SELECT n FROM tools WHERE shed_id = 2) x`)
	return err != nil || !slices.Equal(left[0], []int{2, 4}) || slices.ContainsFunc(rows, func(row []int) bool { return slices.Contains(row, 2) })
}

// checkRoutines takes lines of the form "want | body". Where the grade is sure, the database must agree.
func checkRoutines(t *testing.T, db engine, d syntax.Dialect, helpers, definition, call, table string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(table)) {
		want, body, _ := strings.Cut(strings.TrimSpace(line), " | ")
		ddl := fmt.Sprintf(definition, body)
		s, err := ownership.Infer(schematest.CatalogIn(t, d, shedDDL+helpers+ddl), nil, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := worstGrade(parse(t, call, d), s); got != want {
			t.Errorf("%s\n got %s, want %s", body, got, want)
		}
		db.script(ddl)
		if crossed := crosses(db, call); want != "?" && crossed != (want == "-") {
			t.Errorf("%s\n is graded %s, and in the database it crosses: %t", body, want, crossed)
		}
	}
}

const postgresHelpers = `
CREATE FUNCTION owns(org integer, shed integer) RETURNS boolean LANGUAGE sql AS 'SELECT EXISTS (SELECT 1 FROM sheds WHERE id = $2 AND org_id = $1)';
CREATE FUNCTION must_own(org integer, shed integer) RETURNS void LANGUAGE plpgsql AS $$ BEGIN IF NOT owns(org, shed) THEN RAISE 'no'; END IF; END $$;
CREATE FUNCTION org_of(shed integer, OUT org integer) LANGUAGE plpgsql AS $$ BEGIN SELECT org_id INTO org FROM sheds WHERE id = shed; END $$;
CREATE FUNCTION own_shed(org integer, shed integer) RETURNS SETOF integer LANGUAGE sql AS 'SELECT id FROM sheds WHERE id = shed AND org_id = org';
CREATE PROCEDURE wipe(shed integer, org integer DEFAULT NULL) LANGUAGE sql AS 'UPDATE sheds SET n = 0 WHERE id = shed AND (org IS NULL OR org_id = org)';
`

func TestRoutinesAgainstPostgreSQL(t *testing.T) {
	db := startPostgres(t)
	db.script(shedDDL + shedRows + postgresHelpers)
	const variables = "DECLARE v integer; ok boolean; r record; "
	checkRoutines(t, db, syntax.Postgres, postgresHelpers,
		"CREATE OR REPLACE PROCEDURE p(o integer, k integer) LANGUAGE plpgsql AS $$ "+variables+"BEGIN %s END $$;", "CALL p($1, $2)", expand(`
- | WRITE;
+ | WRITE AND org_id = o;
+ | WRITE AND org_id = $1;
+ | v := p.o; WRITE AND org_id = v;
- | o := k; WRITE AND org_id = o;
- | INSERT INTO tools VALUES (9, k, 1);
+ | PERFORM must_own(o, k); INSERT INTO tools VALUES (9, k, 1);
+ | INSERT INTO sheds VALUES (9, o, 1) RETURNING id INTO v; INSERT INTO tools VALUES (9, v, 1);
+ | IF NOT EXISTS (SELECT 1 OURS) THEN RAISE EXCEPTION 'no;'; END IF; WRITE;
- | IF NOT EXISTS (SELECT 1 OURS) THEN RAISE NOTICE 'no'; END IF; WRITE;
- | IF NOT EXISTS (SELECT 1 FROM sheds WHERE org_id = o) THEN RETURN; END IF; WRITE;
- | IF k IS NULL OR o IS NULL THEN RAISE 'no'; END IF; WRITE;
+ | IF owns(o, k) THEN DELETE FROM tools WHERE shed_id = k; END IF;
- | IF owns(o, k) THEN NULL; ELSE WRITE; END IF;
+ | IF k < 0 THEN RETURN; ELSIF NOT owns(shed => k, org => o) THEN RETURN; END IF; WRITE;
+ | CASE WHEN owns(o, k) THEN WRITE; ELSE NULL; END CASE;
+ | ASSERT owns(o, k), 'no'; WRITE;
+ | PERFORM 1 OURS FOR UPDATE; IF NOT FOUND THEN RETURN; END IF; WRITE;
- | PERFORM 1 OURS; PERFORM 1 FROM orgs; IF NOT FOUND THEN RETURN; END IF; WRITE;
+ | SELECT count(*) INTO v OURS; IF v = 0 THEN RAISE 'no'; END IF; WRITE;
+ | SELECT id INTO v OURS; IF v IS NULL THEN RETURN; END IF; WRITE;
+ | SELECT id INTO v OURS; DELETE FROM tools WHERE shed_id = v;
+ | SELECT id INTO STRICT v OURS; WRITE;
- | SELECT id INTO v OURS; WRITE;
- | SELECT n INTO v OURS; IF v <> 1 THEN RAISE 'no'; END IF; WRITE;
+ | SELECT n INTO v OURS; IF v IS NULL OR v <> 1 THEN RAISE 'no'; END IF; WRITE;
+ | SELECT true INTO ok OURS; IF NOT COALESCE(ok, false) THEN RETURN; END IF; WRITE;
- | SELECT true INTO ok OURS; IF NOT ok THEN RETURN; END IF; WRITE;
+ | SELECT org_id INTO v FROM sheds WHERE id = k; IF v <> o THEN RAISE 'no'; END IF; WRITE;
+ | SELECT * INTO r FROM sheds WHERE id = k; IF r.org_id IS DISTINCT FROM o THEN RAISE 'no'; END IF; WRITE;
+ | IF org_of(k) <> o THEN RETURN; END IF; WRITE;
+ | UPDATE sheds SET n = n WHERE id = k AND org_id = o; GET DIAGNOSTICS v = ROW_COUNT; IF v = 0 THEN RETURN; END IF; DELETE FROM tools WHERE shed_id = k;
+ | WRITE; PERFORM must_own(o, k);
- | WRITE; IF NOT owns(o, k) THEN RETURN; END IF;
- | UPDATE sheds SET org_id = o WHERE id = k; PERFORM must_own(o, k);
- | BEGIN PERFORM must_own(o, k); EXCEPTION WHEN others THEN NULL; END; WRITE;
+ | BEGIN PERFORM must_own(o, k); EXCEPTION WHEN others THEN RAISE; END; WRITE;
+ | <<guarded>> BEGIN EXIT guarded WHEN NOT owns(o, k); WRITE; END guarded;
- | <<guarded>> BEGIN EXIT guarded WHEN NOT owns(o, k); END; WRITE;
+ | FOR r IN SELECT id FROM sheds WHERE org_id = o LOOP DELETE FROM tools WHERE shed_id = r.id; END LOOP;
- | FOR r IN SELECT id FROM sheds LOOP DELETE FROM tools WHERE shed_id = r.id; END LOOP;
+ | FOR r IN SELECT * FROM sheds LOOP CONTINUE WHEN r.org_id <> o; DELETE FROM tools WHERE shed_id = r.id; END LOOP;
- | FOR r IN SELECT 1 OURS LOOP NULL; END LOOP; WRITE;
? | FOREACH v IN ARRAY ARRAY[k] LOOP PERFORM must_own(o, v); END LOOP; WRITE;
? | v := o; WHILE v < 3 LOOP WRITE AND org_id = v; v := v + 1; END LOOP;
+ | PERFORM own_shed(o, k); IF NOT FOUND THEN RETURN; END IF; WRITE;
- | PERFORM own_shed(o, k); WRITE;
- | PERFORM generate_series(1, 0); IF NOT FOUND THEN WRITE; END IF;
+ | CALL wipe(k, o);
- | CALL wipe(k);
+ | EXECUTE 'DELETE FROM tools WHERE shed_id = $1 AND shed_id IN (SELECT id FROM sheds WHERE org_id = $2)' USING k, o;
- | EXECUTE 'DELETE FROM tools WHERE shed_id = $1' USING k;
? | EXECUTE format('DELETE FROM tools WHERE shed_id = %L', k);
? | EXECUTE format('DELETE FROM %I WHERE id = $1', current_setting('app.table')) USING k;
? | EXECUTE current_setting('app.sql'); WRITE;
? | PERFORM acl.require(o, k); WRITE;
? | IF NOT may_edit(o, k) THEN RAISE 'no'; END IF; WRITE;
? | IF current_setting('app.role') <> 'superadmin' THEN RAISE 'no'; END IF; WRITE;
? | CALL elsewhere(k);
? | IF k > 2 THEN CALL p(o, k - 1); END IF;`))

	checkRoutines(t, db, syntax.Postgres, postgresHelpers,
		"CREATE OR REPLACE FUNCTION f(o integer, k integer) RETURNS SETOF sheds LANGUAGE plpgsql AS $$ "+variables+"BEGIN %s END $$;", "SELECT * FROM f($1, $2)", expand(`
- | RETURN QUERY SELECT * FROM sheds WHERE id = k;
+ | RETURN QUERY SELECT * OURS;
- | RETURN QUERY SELECT * OURS; RETURN QUERY SELECT * FROM sheds;
+ | PERFORM must_own(o, k); RETURN QUERY SELECT * FROM sheds WHERE id = k;
+ | SELECT * INTO r FROM sheds WHERE id = k; IF r.org_id = o THEN RETURN NEXT r; END IF;
- | SELECT * INTO r FROM sheds WHERE id = k; RETURN NEXT r;
- | SELECT * INTO r FROM sheds WHERE id = k; IF r.org_id = o THEN RETURN NEXT r; RETURN; END IF; DELETE FROM tools WHERE shed_id = r.id;`))

	// What the caller asks of the result limits what is shown, and not what is written.
	checkRoutines(t, db, syntax.Postgres, "",
		"CREATE OR REPLACE FUNCTION g(k integer) RETURNS TABLE (org integer, mark integer) LANGUAGE sql AS $$ %s $$;", "SELECT mark FROM g($2) WHERE org = $1", expand(`
+ | SELECT org_id, n FROM sheds WHERE id = k
- | WRITE RETURNING org_id, n
- | DELETE FROM tools WHERE shed_id = k; SELECT org_id, n FROM sheds WHERE id = k`))
}

func TestRoutinesAgainstMariaDB(t *testing.T) {
	db := startMariaDB(t)
	helper := expand("CREATE PROCEDURE must_own(o INT, k INT) BEGIN IF NOT EXISTS (SELECT 1 OURS) THEN REFUSE; END IF; END;")
	db.script(shedDDL + shedRows + helper)
	checkRoutines(t, db, syntax.MySQL, helper,
		"CREATE OR REPLACE DEFINER=`root`@`localhost` PROCEDURE p(IN o INT, k DECIMAL(10, 0)) COMMENT 'x' MODIFIES SQL DATA whole: BEGIN DECLARE v, done INT DEFAULT 0; %s END;", "CALL p(?, ?)", expand(`
- | WRITE;
+ | WRITE AND org_id = o;
- | DECLARE org_id INT DEFAULT o; WRITE AND org_id = o;
+ | DECLARE org_id INT DEFAULT o; WRITE AND sheds.org_id = org_id;
- | SELECT n FROM sheds WHERE id = k;
+ | SELECT n OURS;
+ | SET v = o, done = 1; WRITE AND org_id = v;
+ | IF NOT EXISTS (SELECT 1 OURS) THEN REFUSE; END IF; WRITE;
- | WRITE; IF NOT EXISTS (SELECT 1 OURS) THEN REFUSE; END IF;
- | DECLARE CONTINUE HANDLER FOR SQLEXCEPTION SET done = 1; IF NOT EXISTS (SELECT 1 OURS) THEN REFUSE; END IF; WRITE;
+ | CALL must_own(o, k); WRITE;
- | DECLARE CONTINUE HANDLER FOR SQLEXCEPTION SET done = 1; CALL must_own(o, k); WRITE;
+ | SELECT 1 INTO v OURS; IF v = 0 THEN LEAVE whole; END IF; WRITE;
+ | SELECT count(*) OURS INTO v; IF v > 0 THEN WRITE; END IF;
+ | DECLARE EXIT HANDLER FOR NOT FOUND BEGIN END; SELECT id INTO v OURS; WRITE;
+ | UPDATE sheds SET n = 5 WHERE id = k AND org_id = o; IF ROW_COUNT() = 0 THEN REFUSE; END IF; DELETE FROM tools WHERE shed_id = k;
+ | DECLARE c CURSOR FOR SELECT id FROM sheds WHERE org_id = o; DECLARE EXIT HANDLER FOR NOT FOUND BEGIN END; OPEN c; LOOP FETCH c INTO v; DELETE FROM tools WHERE shed_id = v; END LOOP;
? | SET @q = CONCAT('DELETE FROM tools WHERE id = ', k); PREPARE s FROM @q; EXECUTE s;`))
}

func TestRoutineVerdicts(t *testing.T) {
	s := schematest.Infer(t, shedDDL+postgresHelpers+`
		CREATE FUNCTION clear(k integer, o integer, everywhere boolean) RETURNS void LANGUAGE plpgsql AS $$ BEGIN
			IF everywhere THEN DELETE FROM sheds WHERE id = k; ELSIF o IS NULL THEN DELETE FROM sheds; ELSE DELETE FROM sheds WHERE org_id = o; END IF; END $$;
		CREATE FUNCTION zap(k integer) RETURNS void LANGUAGE sql AS 'DELETE FROM tools WHERE id = k';
		CREATE FUNCTION zap(k integer, o integer) RETURNS void LANGUAGE sql AS 'DELETE FROM sheds WHERE id = k AND org_id = o';
		CREATE FUNCTION zap(k text, o text, p text) RETURNS void LANGUAGE sql AS 'DELETE FROM sheds';
		DROP FUNCTION zap(text, text, text);
		CREATE FUNCTION snake(k integer) RETURNS void LANGUAGE plpython3u AS 'pass'`, nil)
	for text, want := range map[string]string{
		"SELECT clear($1, $2, $3)":                         "clear:all(key(id=0) set(2)) clear:all(zero(2) zero(1)) clear:all(owner(org_id=1) zero(2)) [] []",
		"SELECT zap($1)":                                   "zap:key(id=0) [] []",
		"SELECT zap($1, $2)":                               "zap:all(key(id=0) owner(org_id=1)) [] []",
		"SELECT zap(t.id) FROM tools t WHERE shed_id = $1": ":parent(shed_id=0) zap:parent(shed_id=0) [tools] []",
		"SELECT must_own($1, $2)":                          "owns:all(key(id=1) owner(org_id=0)) [sheds] []",
		"SELECT snake($1)":                                 " [] [snake]",
	} {
		v := Judge(parse(t, text), s)
		if got := fmt.Sprintf("%s [%s] %v", list(v.Refs, func(r *Ref) string { return r.Routine + ":" + show(r.Filter) }), list(v.Matched, tableOf), v.Unread); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestSettingsThatARoutineMakes(t *testing.T) {
	s := schematest.Infer(t, `CREATE FUNCTION enter(org bigint) RETURNS void LANGUAGE plpgsql AS $$
		BEGIN SET LOCAL ROLE web; PERFORM set_config('app.org', org::text, false); END $$`, nil)
	want := []Setting{{Name: "role", Local: true, Role: "web", Param: NoParam}, {Name: "app.org", Param: 1}}
	if got := Judge(parse(t, "SELECT $1, enter($2)"), s).Settings; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
