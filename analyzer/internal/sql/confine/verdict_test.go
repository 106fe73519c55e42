package confine

import (
	"fmt"
	"strings"
	"testing"
)

func show(l *RowFilter) string {
	name := []string{"open", "", "all", "any", "zero", "set", "unknown", "tested"}[l.Op]
	switch l.Op {
	case Keyed:
		role := []string{"owner", "parent", "key", "secret", "login", "public", "session"}[l.Predicate.Role]
		return fmt.Sprintf("%s(%s%s%d)", role, l.Predicate.Column, map[bool]string{false: "=", true: " in "}[l.Predicate.Many], l.Predicate.Param)
	case IfZero, IfSet, Tested:
		return fmt.Sprintf("%s(%d)", name, l.Param)
	case All, Any:
		return name + "(" + list(l.Parts, show) + ")"
	}
	return name
}

func list[T any](items []T, format func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = format(item)
	}
	return strings.Join(parts, " ")
}

func tableOf(r *Ref) string { return r.Table.Name }

// checkVerdicts runs lines of the form "want | statement" through one view of the verdict.
func checkVerdicts(t *testing.T, view func(*Verdict) string, table string) {
	t.Helper()
	s := office(t)
	for line := range strings.Lines(strings.TrimSpace(table)) {
		want, text, _ := strings.Cut(strings.TrimSpace(line), " | ")
		if got := view(Judge(parse(t, text), s)); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestLimitKeepsItsShape(t *testing.T) {
	checkVerdicts(t, func(v *Verdict) string { return show(v.Refs[0].Filter) }, `
all(key(id=0) owner(org_id=1)) | DELETE FROM docs WHERE id = $1 AND org_id = $2
key(id in 0) | DELETE FROM docs WHERE id = ANY($1)
owner(org_id=-1) | DELETE FROM docs WHERE org_id = 7
any(owner(org_id=0) open) | SELECT 1 FROM docs WHERE org_id = $1 OR name = $2
any(owner(org_id=0) set(1)) | SELECT 1 FROM docs WHERE org_id = $1 OR $2
any(zero(0) owner(org_id=0)) | SELECT 1 FROM docs WHERE $1 = '' OR org_id = $1
owner(org_id=0) | SELECT 1 FROM docs WHERE org_id = $1 AND ($2 = '' OR name = $2)
public(is_public=0) | SELECT 1 FROM docs WHERE is_public = $1
all(parent(doc_id=0) key(id=0)) | SELECT 1 FROM comments JOIN docs ON docs.id = doc_id WHERE docs.id = $1
secret(token_hash=0) | SELECT 1 FROM tokens WHERE token_hash = $1
login(email=0) | SELECT 1 FROM users WHERE lower(email) = lower($1)
login(slug=0) | SELECT 1 FROM orgs WHERE slug = $1
owner(id=0) | SELECT 1 FROM orgs WHERE id = $1
open | SELECT 1 FROM pins WHERE target_id = 3
any() | SELECT 1 FROM docs WHERE org_id = NULL`)
}

func TestAccessExposureAndOneRow(t *testing.T) {
	checkVerdicts(t, func(v *Verdict) string {
		return list(v.Refs, func(r *Ref) string {
			flags := map[bool]string{true: ",exposed"}[r.Exposed] + map[bool]string{true: ",one"}[r.OneRow]
			return []string{"read", "insert", "update", "delete", "upsert"}[r.Access] + flags
		})
	}, `
read,exposed read | SELECT c.body FROM comments c JOIN docs d ON d.id = c.doc_id
read,exposed read,exposed | SELECT count(*) FROM comments c JOIN docs d ON d.id = c.doc_id
read,exposed read | SELECT 1 FROM comments WHERE doc_id IN (SELECT id FROM docs)
read,exposed,one | SELECT EXISTS (SELECT 1 FROM prefs WHERE org_id = $1 AND name = 'x')
read,exposed read | SELECT a FROM (SELECT c.body AS a, d.name FROM comments c, docs d) x
delete | DELETE FROM docs WHERE id IN ($1, $2)
delete | DELETE FROM prefs WHERE org_id = $1
update,one | UPDATE docs SET n = n + 1 WHERE id = $1
update,exposed,one read,exposed | UPDATE docs SET name = (SELECT name FROM folders) WHERE id = $1 RETURNING n
insert read,exposed | INSERT INTO comments (body) SELECT name FROM docs
insert,one upsert,one | INSERT INTO docs (id) VALUES ($1) ON CONFLICT (id) DO UPDATE SET n = 1
insert,one | INSERT INTO docs (id) VALUES ($1) ON CONFLICT DO NOTHING
update read | UPDATE here JOIN there ON here.n = there.n SET size = ?
read update | UPDATE docs d JOIN comments c ON c.doc_id = d.id SET body = ?`)
}

func TestOutputs(t *testing.T) {
	checkVerdicts(t, func(v *Verdict) string {
		return list(v.Outputs, func(o Output) string {
			sources := list(o.Sources, func(s Source) string { return tableOf(s.Ref) + "." + s.Column })
			return o.Name + map[bool]string{true: "=", false: "~"}[o.Plain] + sources
		})
	}, `
id=regions.id name=regions.name | SELECT * FROM regions
a=docs.n b~docs.n docs.id | SELECT COALESCE(n, 0)::int AS a, n + id AS b FROM docs
count~docs. count~docs. | SELECT count(*), count(name) FROM docs
to_json~regions.id regions.name | SELECT to_json(r) FROM regions r
name~docs.name folders.name | SELECT name FROM docs UNION SELECT name FROM folders
org_id=members.org_id user_id=members.user_id name=prefs.name body=prefs.body | SELECT * FROM members JOIN prefs USING (org_id)
id=docs.id | DELETE FROM docs RETURNING id`)
}

func TestChecks(t *testing.T) {
	checkVerdicts(t, func(v *Verdict) string { return list(v.Refs, func(r *Ref) string { return fmt.Sprint(r.Checks) }) }, `
[0 2] | SELECT id, name, org_id, region_id FROM docs
[1] [1] | SELECT c.body, d.org_id FROM comments c JOIN docs d ON d.id = c.doc_id
[1] [1] | SELECT c.body, d.org_id FROM comments c LEFT JOIN docs d ON d.id = c.doc_id
[] [1] | SELECT c.body, d.org_id FROM comments c, docs d
[0] | SELECT COALESCE(org_id, 0) FROM docs
[0] [0] | SELECT org_id FROM docs UNION ALL SELECT org_id FROM folders
[] | SELECT max(org_id) FROM docs
[1] | UPDATE docs SET org_id = $1 RETURNING org_id, id`)
}

func TestNarrowed(t *testing.T) {
	checkVerdicts(t, func(v *Verdict) string {
		return list(v.Outputs, func(o Output) string {
			return "(" + list(o.Narrowed, func(r *Ref) string {
				return fmt.Sprint(r.Filter.Confines(func(l *RowFilter) bool { return l.Op == Keyed && l.Predicate.Role == Owner }))
			}) + ")"
		})
	}, `
(true) () () | SELECT org_id = $2, org_id <> $2, org_id FROM docs WHERE id = $1
(true) | SELECT m.user_id IS NOT NULL FROM docs d LEFT JOIN members m ON m.org_id = d.org_id AND m.user_id = $2 WHERE d.id = $1
() | SELECT count(*) > 0 FROM docs WHERE org_id = $1`)
}

func TestMatched(t *testing.T) {
	checkVerdicts(t, func(v *Verdict) string {
		outputs := list(v.Outputs, func(o Output) string { return "(" + list(o.Matched, tableOf) + ")" })
		return fmt.Sprintf("%v (%s) %s", v.AlwaysRow, list(v.Matched, tableOf), outputs)
	}, `
false (docs) (docs) (docs folders) | SELECT d.id, f.id FROM docs d LEFT JOIN folders f ON f.id = d.folder_id
true () (members) (members) () | SELECT count(*), count(*) > 0, count(*) = 0 FROM members
true () (members) () | SELECT EXISTS (SELECT 1 FROM members), NOT EXISTS (SELECT 1 FROM docs)
true () (docs) | SELECT CASE WHEN EXISTS (SELECT 1 FROM docs) THEN 1 ELSE 0 END
false (docs members) (docs members) | DELETE FROM docs WHERE org_id IN (SELECT org_id FROM members) RETURNING id
false (docs) (docs) | INSERT INTO comments (doc_id) SELECT id FROM docs RETURNING id`)
}

func TestStores(t *testing.T) {
	checkVerdicts(t, func(v *Verdict) string {
		return list(v.Refs[0].Stores, func(s Store) string {
			text := fmt.Sprint(s.Column, "=", s.Param)
			if s.From != nil {
				text += ":" + tableOf(s.From)
			}
			if s.Filter != nil {
				text += ":" + show(s.Filter)
			}
			return text
		})
	}, `
org_id=0:owner(org_id=0) n=-1 | INSERT INTO docs (org_id, n) VALUES ($1::bigint, 3)
n=0 n=1 | INSERT INTO docs (n) VALUES ($1), ($2)
id=0 name=1 | INSERT INTO regions VALUES ($1, $2)
folder_id=0:parent(folder_id=0) | UPDATE docs SET folder_id = COALESCE($1, folder_id)
doc_id=-1:docs:owner(org_id=0) | INSERT INTO comments (doc_id) SELECT id FROM docs WHERE org_id = $1
doc_id=0:all(parent(doc_id=0) key(id=0) owner(org_id=1)) | INSERT INTO comments (doc_id) SELECT $1 WHERE EXISTS (SELECT 1 FROM docs WHERE id = $1 AND org_id = $2)`)
}

func TestByKey(t *testing.T) {
	checkVerdicts(t, func(v *Verdict) string { return fmt.Sprint(v.Refs[0].ByKey, " ", show(v.Refs[0].Filter)) }, `
true open | DELETE FROM pages WHERE id = $1
true parent(folder_id=0) | DELETE FROM docs WHERE folder_id = $1
false open | DELETE FROM docs WHERE region_id = $1
false owner(id=0) | DELETE FROM orgs WHERE id = $1`)
}
