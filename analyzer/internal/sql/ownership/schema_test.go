package ownership_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/ownership"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/schematest"
)

// ddl expands tables written as "name(column, ...)". A column is a required bigint, unless it has a
// type or ends in ?. An id is the primary key, and > declares a foreign key.
func ddl(tables string) string {
	var b strings.Builder
	for table := range strings.SplitSeq(tables, ";") {
		name, body, _ := strings.Cut(strings.TrimSpace(table), "(")
		columns := strings.Split(strings.TrimSuffix(body, ")"), ", ")
		for i, c := range columns {
			if strings.Contains(c, "(") {
				continue
			}
			c, target, refers := strings.Cut(c, ">")
			c, optional := strings.CutSuffix(c, "?")
			if !strings.Contains(c, " ") {
				c += " bigint"
			}
			if strings.HasPrefix(c, "id ") && !strings.Contains(body, "PRIMARY") {
				c += " PRIMARY KEY"
			} else if !optional {
				c += " NOT NULL"
			}
			if columns[i] = c; refers {
				columns[i] += " REFERENCES " + target
			}
		}
		fmt.Fprintf(&b, "CREATE TABLE %s (%s);\n", name, strings.Join(columns, ", "))
	}
	return b.String()
}

// ownership lists each owned table with its owners, or else with its first parent.
func ownersOf(s *ownership.Schema) string {
	var parts []string
	for _, t := range s.Tables {
		switch {
		case !t.Owned():
		case len(t.Owners) > 0:
			parts = append(parts, t.Name+":"+strings.Join(t.Owners, ","))
		default:
			parts = append(parts, t.Name+">"+t.Parents[0].Table.Name)
		}
	}
	return strings.Join(parts, " ")
}

func TestOwnership(t *testing.T) {
	for _, c := range []struct {
		name, tables, learned, want string
		config                      config.Config
	}{
		{name: "tenant before person", tables: "docs(id, created_by, user_id, org_id)", want: "docs:org_id,user_id,created_by"},
		{name: "spellings", tables: `a("tenantId"); b(workspace_uuid uuid); c(creatorid); d(paid, valid)`, want: "a:tenantid b:workspace_uuid c:creatorid"},
		{name: "tenants and users", tables: "organizations(id); users(id, org_id); keys(id, user_id)", want: "keys:user_id organizations:id users:org_id,id"},
		{name: "tenant known by a label", tables: "workspaces(id, slug text); docs(id, workspace_slug text)", want: "docs:workspace_slug workspaces:id,slug"},
		{name: "typed into a form", tables: "leads(id, organization text, company_name text)"},
		{name: "any required key of the tenants", tables: "orgs(id); a(org_id); b(payer>orgs)", want: "a:org_id b:payer orgs:id"},
		{name: "team as tenant", tables: "teams(id, owner_id); a(team_id)", want: "a:team_id teams:id,owner_id"},
		{name: "team inside a tenant", tables: "teams(id, org_id); a(team_id)", want: "a>teams teams:org_id"},
		{name: "bank account", tables: "accounts(id, user_id); entries(id, account_id)", want: "accounts:user_id entries>accounts"},
		{name: "children by name", tables: "categories(id, org_id); boxes(id, category_id); people(id, box_id); pets(personid)", want: "boxes>categories categories:org_id people>boxes pets>people"},
		{name: "prefixes", tables: "wb_boards(id, org_id); wb_pins(board_id); links(parent_wb_board_id)", want: "links>wb_boards wb_boards:org_id wb_pins>wb_boards"},
		{name: "nearest of two", tables: "git_repos(id, org_id); svn_repos(id, org_id); hook_svn_repos(repo_id)", want: "git_repos:org_id hook_svn_repos>svn_repos svn_repos:org_id"},
		{name: "keys of other systems", tables: "customers(id text, org_id); events(stripe_customer_id text)", want: "customers:org_id"},
		{name: "wrong type", tables: "posts(id uuid, org_id); imports(post_id)", want: "posts:org_id"},
		{name: "cycle", tables: "a(id, b_id, org_id); b(id, a_id, c_id); c(id, b_id); x(id, y_id); y(id, x_id)", want: "a:org_id b>a c>b"},
		{name: "required parent first", tables: "a(id, org_id); b(id, a_id); c(id, a_id?>a, b_id)", want: "a:org_id b>a c>b"},
		{name: "optional parent", tables: "a(id, org_id); b(n, a_id?>a); c(n, a_id?)", want: "a:org_id b>a"},
		{name: "single tenant with staff", tables: "users(id); lists(id, updated_by>users); subscribers(id, list_id>lists)"},
		{name: "staff sessions", tables: "users(id); sessions(user_id); lists(id, approved_by>users)", want: "sessions:user_id users:id"},
		{name: "authors of books", tables: "authors(id); books(id, author_id)"},
		{name: "optional creator of a global row", tables: "docs(org_id); plans(id, n, created_by?)", want: "docs:org_id"},
		{name: "messages between users", tables: "users(id); notes(user_id); inbox(receiver_id, sender_id)", want: "inbox:receiver_id,sender_id notes:user_id users:id"},
		{name: "roster", tables: "boards(id, owner_id); board_members(board_id, user_id); cards(board_id, user_id)", want: "board_members>boards boards:owner_id cards:user_id"},
		{name: "learned tenant", tables: "clinics(id); pets(id, clinic_id, created_by); rooms(clinic_id)", learned: "pets.clinic_id", want: "clinics:id pets:clinic_id,created_by rooms:clinic_id"},
		{name: "learned name", tables: "notes(id, username text)", learned: "notes.username", want: "notes:username"},
		{name: "not learned", tables: "a(id, title text, updated_by, assignee_id, role_id, seen_at timestamp)", learned: "a.id a.title a.updated_by a.assignee_id a.role_id a.seen_at b.x_id"},
		{name: "learned parent", tables: "projects(id, org_id); tasks(project_id)", learned: "tasks.project_id", want: "projects:org_id tasks>projects"},
		{name: "claim of any name", tables: "shops(id); items(id, shop_id)", learned: "items.shop_id=mid", want: "items:shop_id shops:id"},
		{name: "incidental claim", tables: "shops(id); items(id, shop_id); news(city_id)", learned: "items.shop_id=role news.city_id=city_id"},
		{name: "word of the principal", tables: "a(id, shop text); b(id, shop text, email text); c(email text)", learned: "a.shop=Shop b.email=Email", want: "a:shop b:shop"},
		{name: "word beside owners", tables: "a(id, band text); b(id, band text); c(user_id)", learned: "a.band=band", want: "c:user_id"},
		{name: "learned part of an owned row", tables: "boards(id, owner_id); lanes(id, board_id?>boards); cards(n, lane_id)", learned: "cards.lane_id=LaneID", want: "boards:owner_id cards>lanes lanes>boards"},
		{name: "learned key of an owned row", tables: "posts(id, creator_id); files(post_id)", learned: "files.post_id=post_id", want: "files>posts posts:creator_id"},
		{name: "learned tenant with a founder", tables: "users(id, shop_id); shops(id, owner_id); items(shop_id)", learned: "items.shop_id=shop_id", want: "items:shop_id shops:id,owner_id users:shop_id,id"},
		{name: "learned second tenant", tables: "orgs(id, cloud_id); docs(org_id, cloud_id)", learned: "orgs.cloud_id=CloudID", want: "docs:org_id orgs:id"},
		{name: "learned tenant with no users", tables: "users(id); lists(id); mails(list_id)", learned: "mails.list_id=ID"},
		{name: "learned tenant above a group", tables: "companies(id, agency_id); deals(company_id); notes(company_id, agency_id)", learned: "companies.agency_id=TenantID", want: "companies:agency_id deals>companies notes:agency_id"},
		{name: "learned person", tables: "a(id, uid); b(id, uid); c(id, uid text, UNIQUE (uid))", learned: "a.uid=user_id", want: "a:uid b:uid"},
		{name: "the users' key", tables: "users(uid, PRIMARY KEY (uid)); accounts(id, uid); entries(id, uid, account_id)", want: "accounts:uid entries:uid users:uid"},
		{name: "each table's own uid", tables: "users(uid, PRIMARY KEY (uid)); lists(uid, PRIMARY KEY (uid))"},
		{name: "prefixed columns", tables: "a(c_orgid); b(fk_user_id); c(id_tenant); d(x_id)", want: "a:c_orgid b:fk_user_id c:id_tenant"},
		{name: "shared by users and most tables", tables: "users(id, site_id); a(site_id); b(site_id); c(site_id)", want: "a:site_id b:site_id c:site_id users:site_id,id"},
		{name: "shared by few", tables: "users(id, site_id); a(site_id); b(n)"},
		{name: "members", tables: "clubs(id); club_members(club_id, user_id); games(id, club_id)", want: "club_members:club_id,user_id clubs:id games:club_id"},
		{name: "users with a role", tables: "apps(id); users_apps(app_id, user_id, role text); jobs(id, app_id)", want: "apps:id jobs:app_id users_apps:app_id,user_id"},
		{name: "members of a part", tables: "clubs(id); club_members(club_id, user_id); squads(id, club_id); squad_members(squad_id, user_id); games(id, squad_id)", want: "club_members:club_id,user_id clubs:id games>squads squad_members>squads squads:club_id"},
		{
			name: "a tree that users share", tables: "users(id); boxes(id, parent_box_id?>boxes); box_users(box_id, user_id, PRIMARY KEY (box_id,user_id)); items(id, box_id)",
			learned: "items.box_id=box_id", want: "box_users:user_id boxes>box_users items>boxes users:id",
		},
		{
			name: "a name's meaning in another key", tables: "a_kits(id text, org_id); a_kit_parts(kit_id text, n, PRIMARY KEY (kit_id,n)); loans(id, kit_id text)",
			want: "a_kit_parts>a_kits a_kits:org_id loans>a_kits",
		},
		{name: "untested creator", tables: "docs(user_id); fonts(id, n, created_by?); memos(id, created_by)", want: "docs:user_id memos:created_by"},
		{name: "creator as the only owner", tables: "sessions(user_id); memos(id, n, created_by?)", want: "memos:created_by sessions:user_id"},
		{name: "creator beside an editor", tables: "sessions(user_id); memos(id, n, created_by?, updated_by?)", want: "sessions:user_id"},
		{name: "an account elsewhere", tables: "users(id); channels(id, user_id, account_id)", want: "channels:user_id users:id"},
		{name: "a key spelled out", tables: "users(id); peers(id, user_identifier)", want: "peers:user_identifier users:id"},
		{name: "creator of a child", tables: "docs(id, user_id); remarks(doc_id, author_id?)", want: "docs:user_id remarks:author_id"},
		{name: "tested creator", tables: "docs(user_id); memos(id, n, created_by?)", learned: "memos.created_by~value", want: "docs:user_id memos:created_by"},
		{name: "creator beside tenants", tables: "docs(org_id); a(n, created_by?); b(n, created_by?)", learned: "a.created_by~principal b.created_by~value", want: "a:created_by docs:org_id"},
		{name: "creator in every model", tables: "a(id, created_by?); b(id, created_by?); c(id, created_by?); d(id, user_id?, created_by?)", want: "d:user_id,created_by"},
		{
			name: "group with a founder", tables: "clubs(id, n, created_by?); club_members(club_id, user_id); games(id, club_id)",
			want: "club_members:club_id,user_id clubs:id games:club_id",
		},
		{
			name: "consulted roles", tables: "docs(org_id); bands(id); seats(band_id, user_id, role text, UNIQUE (band_id,user_id)); gigs(band_id); ads(org_id, band_id)",
			learned: "seats.user_id~principal", want: "ads:org_id bands:id docs:org_id gigs:band_id seats:band_id,user_id",
		},
		{name: "roles that nothing consults", tables: "docs(org_id); bands(id); band_members(band_id, user_id, role text)", want: "band_members:user_id docs:org_id"},
		{name: "roles that repeat", tables: "bots(id); turns(id, bot_id, user_id, role text)", learned: "turns.user_id~principal", want: "turns:user_id"},
		{
			name: "key of a row that has a learned owner", tables: "farms(id, coop_id); fields(id, farm_id>farms); crops(field_id>fields)",
			learned: "farms.coop_id=ID fields.farm_id=ID crops.field_id=ID", want: "crops>fields farms:coop_id fields>farms",
		},
		{
			name: "tenant above the tenants", tables: "realms(id); orgs(id, realm_id>realms); themes(realm_id>realms); docs(org_id)",
			learned: "orgs.realm_id=RealmID", want: "docs:org_id orgs:realm_id,id realms:id themes:realm_id",
		},
		{name: "what tenants merely refer to", tables: "trades(id); orgs(id, trade_id>trades); docs(org_id)", learned: "orgs.trade_id=TradeID", want: "docs:org_id orgs:id"},
		{name: "a name's meaning in foreign keys", tables: "maps(id, org_id); pins(map_no>maps); paths(map_no); imports(map_no text)", want: "maps:org_id paths>maps pins>maps"},
		{name: "a name with two meanings", tables: "a(id, org_id); b(id, org_id); c(src>a); d(src>a); e(src>b); f(src)", want: "a:org_id b:org_id c>a d>a e>b"},
		{
			name: "credential issued for another", tables: "users(id); docs(user_id); stand_in_tokens(sponsor_id>users, sponsee_id>users, token text UNIQUE); ties(follower_id>users, followed_id>users)",
			want: "docs:user_id stand_in_tokens:sponsee_id ties:follower_id,followed_id users:id",
		},
		{name: "readers of a catalog", tables: "books(id); user_books(book_id, user_id); chapters(id, book_id)", want: "user_books:user_id"},
		{name: "group of rights", tables: "groups(id); group_members(group_id, user_id); group_permissions(id, group_id)", want: "group_members:user_id"},
		{name: "assigned users", tables: "tasks(id, owner_id); task_assigned(task_id, user_id); task_likes(task_id, user_id); turns(task_id, user_id, role text)", want: "task_assigned>tasks task_likes:user_id tasks:owner_id turns:user_id"},
		{name: "dump with few required columns", tables: "a(id, n, org_id); b(id, n, a_id?); c(id, n, b_id?); d(n, a_id?, b_id?, c_id?)", want: "a:org_id b>a c>b d>a"},
		{name: "a migration's copies", tables: "docs(user_id); docs_tmp(user_id); docs_backup_12(user_id); temp_docs(user_id); drafts_old(user_id)", want: "docs:user_id drafts_old:user_id temp_docs:user_id"},
		{
			name: "configured columns replace the usual ones", tables: "a(shop, user_id); b(org_id); c(user_id)",
			config: config.Config{OwnerColumns: []string{"shop"}}, want: "a:shop,user_id",
		},
		{
			name: "configured tables", tables: "a(id, org_id); b(id, org_id); c(b_id); d(ref); e(org_id, who)",
			config: config.Config{Tables: map[string]config.Table{"b": {Global: true}, "d": {Parent: "a", Via: "ref"}, "e": {Owner: []string{"who", "org_id"}}}},
			want:   "a:org_id d>a e:who,org_id",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			var learned []ownership.Learned
			for name := range strings.FieldsSeq(c.learned) {
				table, column, _ := strings.Cut(name, ".")
				column, as, _ := strings.Cut(column, "=")
				column, with, _ := strings.Cut(column, "~")
				compared := map[string]ownership.Comparand{"value": ownership.AnyValue, "principal": ownership.Principal}[with]
				learned = append(learned, ownership.Learned{Table: table, Column: column, As: as, Compared: compared})
			}
			s, err := ownership.Infer(schematest.Catalog(t, ddl(c.tables)), &c.config, nil, learned)
			if err != nil {
				t.Fatal(err)
			}
			if got := ownersOf(s); got != c.want || s.Blind {
				t.Errorf("got %q (blind: %v), want %q", got, s.Blind, c.want)
			}
		})
	}
}

func TestPoliciesShowOwners(t *testing.T) {
	s := schematest.Infer(t, ddl("pets(id, clinic_id)")+`CREATE POLICY p ON pets USING (clinic_id::text = current_setting('app.c'))`, nil)
	if got := ownersOf(s); got != "pets:clinic_id" || !s.HasTenants() {
		t.Errorf("got %q", got)
	}
}

func TestRoles(t *testing.T) {
	s := schematest.Infer(t, ddl(`orgs(id, slug text, parent?); users(id, email text, google_id text); regions(id);
		email_verifications(id uuid, user_id, expires_at timestamp); invites(id uuid, org_id, expires_at timestamp);
		docs(id, org_id, uid text, external_id text, name text, region_id, assignee_id>users, target_id, status_id, is_public bool, input_tokens, UNIQUE (org_id,name));
		pages(org_id, id, PRIMARY KEY (org_id,id)); lines(org_id, page_id, doc_id, FOREIGN KEY (org_id,page_id) REFERENCES pages);
		api_keys(id, user_id, key_hash text); sessions(id text, user_id, expires_at timestamp); chat_sessions(id text, user_id);
		invitations(id, org_id, code text); coupons(id, org_id, code text, password_hash text, memo text)`),
		&config.Config{Tables: map[string]config.Table{"coupons": {Private: []string{"memo"}}}})
	for want, names := range map[ownership.Role]string{
		ownership.Owner:      "orgs.id users.id docs.org_id",
		ownership.Parent:     "orgs.parent lines.doc_id docs.assignee_id docs.target_id",
		ownership.Key:        "docs.id docs.uid docs.external_id regions.id api_keys.id chat_sessions.id invites.id",
		ownership.Secret:     "api_keys.key_hash sessions.id invitations.code email_verifications.id",
		ownership.Login:      "orgs.slug users.email users.google_id",
		ownership.PublicMark: "docs.is_public",
		ownership.None:       "docs.name docs.status_id docs.region_id docs.input_tokens pages.id lines.page_id coupons.code",
	} {
		for name := range strings.FieldsSeq(names) {
			if table, column, _ := strings.Cut(name, "."); s.Table(table).Role(column) != want {
				t.Errorf("%s has role %d, want %d", name, s.Table(table).Role(column), want)
			}
		}
	}
	lines, coupons := s.Table("public.lines"), s.Table("coupons")
	if lines.Reference("page_id") != s.Table("pages") || !lines.ReferenceIncludesOwner("page_id") || lines.ReferenceIncludesOwner("doc_id") {
		t.Error("only page_id is in a foreign key with the owner")
	}
	if !coupons.Private("password_hash") || !coupons.Private("memo") || coupons.Private("code") {
		t.Error("password_hash and memo are the private columns")
	}
	if got := s.OwnerColumns(); !slices.Equal(got, []string{"org_id", "user_id"}) {
		t.Errorf("owner columns are %v", got)
	}
}

func TestTablesFromStatements(t *testing.T) {
	for text, want := range map[string]string{
		`INSERT INTO notes (id, tenant_id) VALUES (1, 2); UPDATE tags SET note_id = 1`:       "notes:tenant_id tags>notes",
		`SELECT 1 FROM a JOIN b ON a.n = b.org_id WHERE user_id = 1`:                         "b:org_id",
		`WITH x AS (SELECT org_id FROM a) SELECT n AS user_id FROM b, x ORDER BY user_id`:    "a:org_id",
		`DELETE FROM a WHERE EXISTS (SELECT 1 FROM b WHERE b.n = a.org_id AND user_id = 1)`:  "a:org_id b:user_id",
		`DELETE FROM a WHERE id = 1; SELECT user_id FROM pg_stat_statements, tenantvet_hole`: "",
	} {
		statements, err := syntax.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		s, err := ownership.Infer(nil, nil, statements, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got := ownersOf(s); got != want || s.Blind != (want == "") {
			t.Errorf("%s: got %q (blind: %v), want %q", text, got, s.Blind, want)
		}
	}
}

func TestConfigMustFitTheSchema(t *testing.T) {
	cat := schematest.Catalog(t, ddl("a(id, org_id); b(id)"))
	table := func(name string, settings config.Table) config.Config {
		settings.Line = 4
		return config.Config{Tables: map[string]config.Table{name: settings}}
	}
	for want, cfg := range map[string]config.Config{
		`t.yaml:4: unknown table "c"`:                             table("c", config.Table{Global: true}),
		`t.yaml:4: unknown table "d"`:                             table("b", config.Table{Parent: "d"}),
		`t.yaml:4: table a has no column "x"`:                     table("a", config.Table{Private: []string{"x"}}),
		`t.yaml:4: no column of b refers to a: name one with via`: table("b", config.Table{Parent: "a"}),
		`t.yaml: owner_columns: no table has a column "x"`:        {OwnerColumns: []string{"x"}},
		`t.yaml: audit_tables: unknown table "log"`:               {AuditTables: []string{"log"}},
	} {
		cfg.Path = "t.yaml"
		if _, err := ownership.Infer(cat, &cfg, nil, nil); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestOwnerLikeName(t *testing.T) {
	for want, names := range map[bool]string{
		true:  "workspaceId OrgID X-Tenant-ID tenant user_id UserUUID created_by organization_slug current_tenant TENANT_ID",
		false: "id assignee_id user_agent username paid workspace_name doc_id X-Request-ID x",
	} {
		for name := range strings.FieldsSeq(names) {
			if ownership.OwnerLikeName(name) != want {
				t.Errorf("%s: want %v", name, want)
			}
		}
	}
}

func TestTablesOutOfUseTakeNoRole(t *testing.T) {
	tables := schematest.Catalog(t, ddl("org(id); person(id, password text); x_org(id); x_user(id); x_note(id, org_id, user_id)"))
	statements, err := syntax.Parse("SELECT 1 FROM x_org, x_user, x_note", syntax.Postgres)
	if err != nil {
		t.Fatal(err)
	}
	s, err := ownership.Infer(tables, nil, statements, nil)
	if got, want := ownersOf(s), "x_note:org_id,user_id x_org:id x_user:id"; err != nil || got != want {
		t.Errorf("got %q, %v, want %q", got, err, want)
	}
}
