package replay

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/output/finding"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/confine"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/schematest"
)

// shell replays a script in the real sqlite3, in an empty folder that must stay so. It returns what
// is printed under each heading, and the errors.
func shell(t *testing.T, script string) (sections map[heading]string, complaints string) {
	t.Helper()
	program, err := exec.LookPath("sqlite3")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("the sqlite3 shell is not installed")
	}
	var out, errs strings.Builder
	command := exec.Command(program, "-init", os.DevNull, "-batch")
	command.Dir, command.Stdin, command.Stdout, command.Stderr = t.TempDir(), strings.NewReader(script), &out, &errs
	if err := command.Run(); err != nil && errs.Len() == 0 {
		t.Fatal(err)
	}
	if files, err := os.ReadDir(command.Dir); err != nil || len(files) > 0 {
		t.Fatalf("the script left the files %v (%v):\n%s", files, err, script)
	}
	sections = map[heading]string{}
	for _, part := range strings.Split(out.String(), "\n== ")[1:] {
		name, body, _ := strings.Cut(part, "\n")
		sections[heading(name)] = strings.TrimSpace(body)
	}
	return sections, errs.String()
}

func TestScriptsReplayInTheShell(t *testing.T) {
	s := schematest.Infer(t, ddl, nil)
	for _, c := range faults {
		f := c.finding(t, s)
		script := Finding(f, s).Script
		// With every key checked, the shell also vouches for the seeded rows.
		printed, complaints := shell(t, script+".print\n.print == keys\nPRAGMA foreign_key_check;\n")
		parsed, _ := syntax.Parse(f.SQL, syntax.Dialect(f.Dialect))
		var shows bool
		switch attack := printed[headingAttack]; {
		case c.Kind == finding.Misses:
			shows = slices.Equal(strings.Fields(attack)[2:3], []string{"0"}) && strings.HasSuffix(attack, printed[headingSeeded])
		case confine.Judge(parsed[0], s).Refs[f.Claim.Ref].Access == confine.Read:
			shows = attack != printed[headingWithout] && attack != printed[headingControl]
		default:
			shows = attack != printed[headingSeeded] && attack != printed[headingControl]
		}
		if strings.HasPrefix(c.sql, "MERGE") && strings.Count(complaints, "UNIQUE constraint failed") == 1 {
			// That is how the mended MERGE refuses.
			complaints = ""
		}
		if !shows || complaints != "" || printed["keys"] != "" {
			t.Errorf("%s\n%s\n%s%q", c.sql, script, complaints, printed)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const hostile = "x\n.once escaped\nSELECT 1;\n/\ngo\n.print\n.print == escaped\n; -- */ `\r"
	s := schematest.Infer(t, `CREATE TABLE cards (id int PRIMARY KEY, org_id int NOT NULL, title text DEFAULT '''`+hostile+`', "`+hostile+`" text NOT NULL)`, nil)
	for _, sql := range []string{
		`UPDATE cards SET "` + hostile + `" = '''` + hostile + `' WHERE id = $1`,
		"sqlite:UPDATE cards SET title = '''" + hostile + "', [" + hostile + "] = 4\n/\n2 /* \n.once escaped\n */ WHERE id = ?",
	} {
		f := keyed("cards", sql).finding(t, s)
		f.File, f.Message = hostile, hostile
		proof := Finding(f, s)
		printed, complaints := shell(t, proof.Script)
		if _, escaped := printed["escaped"]; proof.Outcome != Reproduced || escaped || complaints != "" || len(printed) != 4 {
			t.Errorf("%s\n%s%s", proof.Text(), proof.Script, complaints)
		}
		for line := range strings.Lines(proof.Script + proof.Text()) {
			if strings.HasPrefix(strings.TrimSpace(line), ".once") || strings.Contains(line, "\r") {
				t.Errorf("the line %q is the user's", line)
			}
		}
	}
}

func TestShellFunctionsNeverReachAScript(t *testing.T) {
	s := schematest.Infer(t, "CREATE TABLE cards (id int PRIMARY KEY, org_id int NOT NULL, title text DEFAULT writefile('escaped', 'x'))", nil)
	proof := Finding(keyed("cards", "sqlite:UPDATE cards SET title = writefile('escaped', ?) WHERE id = ?").finding(t, s), s)
	if _, complaints := shell(t, proof.Script); proof.Outcome != Reproduced || complaints != "" {
		t.Errorf("%s%s", proof.Text(), complaints)
	}
}
