package catalog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/project/config"
	"github.com/tenantvet/tenantvet/analyzer/internal/sql/syntax"
)

const atlasSchema = `schema "shop" {}
enum "state" {
  schema = schema.shop
  values = ["new", "won't"]
}
table "carts" {
  schema = schema.shop
  column "id" {
    type    = uuid
    default = sql("gen_random_uuid()")
  }
  column "org id" { type = varchar(20) }
  column "state" {
    type = enum.state
    null = true
  }
  primary_key { columns = [column.id] }
  index "by_org" {
    unique = true
    on { column = column["org id"] }
    on { expr = "lower(state)" }
  }
  index "plain" { columns = [column.state] }
  row_security { enabled = true }
}
`

const atlasMore = `table "items" {
  schema = schema.shop
  column "cart" { type = uuid }
  column "tags" { type = sql("text[]") }
  foreign_key "in_cart" {
    columns     = [column.cart]
    ref_columns = [table.carts.column.id]
    on_delete   = CASCADE
  }
}
policy "own" {
  on    = table.carts
  for   = SELECT
  to    = [PUBLIC, "web"]
  using = "\"org id\" = current_setting('app.org')"
}
view "listed" {
  schema = schema.shop
  as     = "SELECT id FROM ${table.carts.name}"
}
function "refuse" {
  schema = schema.shop
  lang   = PLpgSQL
  return = trigger
  as     = <<-SQL
    BEGIN IF NEW.cart IS NULL THEN RAISE 'no'; END IF; RETURN NEW; END
  SQL
}
procedure "empty" {
  schema = schema.shop
  arg "c" { type = uuid }
  as = "BEGIN DELETE FROM items WHERE cart = c; END"
}
trigger "check" {
  on = table.items
  before { insert = true }
  execute { function = function.refuse }
}
`

const prismaSchema = `datasource db {
  provider = "mysql" // of the shop
  url      = env("URL")
}
/// A cart.
model Cart {
  id    Int    @id @default(autoincrement()) @map("cart_id")
  orgId String @map(name: "org_id") @db.Uuid
  note  String? @default("a // b {")
  items Item[]

  @@unique(fields: [orgId, note(sort: Desc)], name: "named")
  @@map("carts")
}
`

const prismaMore = `model Item {
  cartId Int
  n      Int @unique
  state  State
  cart   Cart @relation("has", fields: [cartId], references: [id], onDelete: Cascade)
  @@id([cartId, n])
}
enum State {
  NEW @map("new")
  OLD
}
`

const cockroachSchema = `CREATE TABLE public.a (
  INDEX first (n),
  id UUID NOT NULL DEFAULT gen_random_uuid(),
  org STRING(20) NOT NULL DEFAULT '':::STRING FAMILY main,
  n INT8 NULL AS (length(org)) STORED,
  at TIMESTAMPTZ NOT VISIBLE DEFAULT now() ON UPDATE now() NOT NULL,
  index STRING(5),
  CONSTRAINT a_pkey PRIMARY KEY (id ASC) USING HASH WITH (bucket_count = 8),
  UNIQUE INDEX by_org (org ASC, n DESC) STORING (at),
  UNIQUE INDEX some (n) WHERE n > 1,
  UNIQUE INDEX gone (at),
  INVERTED INDEX (org gin_trgm_ops),
  FAMILY "primary" (id, org)
) WITH (ttl_expire_after = '1 day') LOCALITY REGIONAL BY ROW;
CREATE TABLE b (id INT8 PRIMARY KEY, a UUID REFERENCES a (id) ON UPDATE CASCADE, INDEX (a));
ALTER TABLE b CONFIGURE ZONE USING gc.ttlseconds = 600;
ALTER TABLE b SET LOCALITY GLOBAL;
ALTER TABLE b ADD COLUMN x STRING CREATE IF NOT EXISTS FAMILY extra NOT NULL, ALTER COLUMN a SET NOT VISIBLE;
ALTER TABLE b ALTER PRIMARY KEY USING COLUMNS (a, id DESC);
CREATE UNIQUE INDEX by_x ON b (x) STORING (a);
DROP INDEX public.a@gone CASCADE;`

const cockroachOutline = "a(id org n at index) key[id] key[org n]; b(id a x) key[a id] key[x] [a]>a[id]"

func TestOtherFormatsAndFolders(t *testing.T) {
	const pq = "module m\nrequire github.com/lib/pq v1.0.0"
	for name, test := range map[string]struct {
		files files
		want  string
	}{
		"Atlas": {files{"db/a.hcl": atlasMore, "db/b.hcl": atlasSchema, "atlas.hcl": `env "local" { src = "file://db" }`, "deploy/x.hcl": "job {"},
			"carts(id org id state) key[id] key[org id state] secured own[public web]; items(cart tags) [cart]>carts[id]"},
		"Atlas with two schemas": {files{"s.hcl": "table \"x\" \"a\" {\nschema = schema.x\ncolumn \"id\" { type = int }\n}\ntable \"b\" {\nschema = schema.public\ncolumn \"id\" { type = int }\n}"},
			"b(id); x.a(id)"},
		"Prisma": {files{"prisma/cart.prisma": prismaSchema, "prisma/item.prisma": prismaMore},
			"carts(cart_id org_id note) key[cart_id] key[org_id note]; item(cartid n state) key[n] key[cartid n] [cartid]>carts[cart_id]"},
		"Prisma for MongoDB":     {files{"schema.prisma": strings.Replace(prismaSchema, "mysql", "mongodb", 1)}, ""},
		"CockroachDB":            {files{"go.mod": pq, "m/1.sql": cockroachSchema}, cockroachOutline},
		"CockroachDB, by folder": {files{"cockroach/1.sql": cockroachSchema + "CREATE TABLE c (id INT8, org_id INT8 NEWFANGLED); ALTER TABLE c NEWFANGLED"}, cockroachOutline + "; c(id org_id)"},
		"mixed dialects": {files{
			"m/1.sql": "CREATE TABLE a (id integer PRIMARY KEY AUTOINCREMENT, x int); ALTER TABLE a MODIFY x bigint; ALTER TABLE a CHANGE x org_id int",
			"m/2.sql": "ALTER TABLE a ALTER COLUMN org_id TYPE text USING org_id::text; CREATE TABLE b (id integer PRIMARY KEY AUTOINCREMENT)",
		}, "a(id org_id) key[id]; b(id) key[id]"},
		"hidden, and the only schema": {files{".ops/setup.sql": "CREATE TABLE a (id int)", "examples/s.sql": "CREATE TABLE b (id int)", ".git/x.sql": "CREATE TABLE c (id int)",
			".go/pkg/mod/lib@v1.0.0/s.sql": "CREATE TABLE d (id int)", ".ops/db/binary.sql": "\x00",
		}, "a(id)"},
		"hidden migrations": {files{
			"schema.sql": "CREATE TABLE a (id int)", ".db/migrations/1.sql": "ALTER TABLE a ADD org_id int", ".devcontainer/init.sql": "CREATE TABLE b (id int)",
			".copy/.git": "gitdir: x", ".copy/migrations/1.sql": "CREATE TABLE c (id int)", ".db/x.go": "package x\nconst d = `CREATE TABLE d (id int)`",
		}, "a(id org_id)"},
	} {
		t.Run(name, func(t *testing.T) {
			for _, save := range []func(string) string{asIs, asWindows, asClassicMac} {
				if c, errs := Discover(test.files.write(t, save), nil); outline(c) != test.want || len(errs) > 0 {
					t.Errorf("got  %s %v\nwant %s", outline(c), errs, test.want)
				}
			}
		})
	}
}

func TestDeclarationsKeepTheirDetails(t *testing.T) {
	root := files{"a.hcl": atlasSchema, "b.hcl": atlasMore, "c.prisma": prismaSchema, "d.prisma": prismaMore}.write(t, asIs)
	c, _ := Discover(root, &config.Config{Schema: []string{"*.hcl"}})
	carts, items := c.Tables["carts"], c.Tables["items"]
	got := fmt.Sprint(carts.Origin, carts.Column("state").Enum, carts.Column("state").NotNull, carts.Column("id").Default.(*syntax.Call).Name, carts.Policies[0].Origin,
		items.Column("tags").Type, items.Triggers[0].Guards, c.Views["listed"].Select.From[0].(*syntax.Table).Name, len(c.Functions["empty"].Body.Statements()), len(c.Tables))
	if want := "{a.hcl 6 []} [new won't] falsegen_random_uuid{b.hcl 11 []}text[][cart]carts1 2"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	c, _ = Discover(root, &config.Config{Schema: []string{"*.prisma"}})
	carts = c.Tables["carts"]
	got = fmt.Sprintln(c.Dialects, carts.Line, carts.Column("cart_id").Auto, carts.Column("org_id").Type, carts.Column("note").NotNull, c.Tables["item"].Column("state").Enum)
	if want := "[mysql] 6 true uuid false [new OLD]\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestBrokenDeclarationsAreErrors(t *testing.T) {
	for name, text := range (files{
		"s.hcl":    "table \"a\" {\nschema = schema.x\ncolumn \"id\" { type = }\n}",
		"p.hcl":    "\n\npolicy \"p\" {\non = table.a\nusing = \"id =\"\n}",
		"s.prisma": "model A {\nid Int\nmodel B {\n}",
	}) {
		if _, errs := Discover(files{name: text}.write(t, asIs), nil); len(errs) != 1 || !strings.HasPrefix(errs[0].Error(), name+":3: cannot read") {
			t.Errorf("%s: got %v", name, errs)
		}
	}
}

func FuzzOtherFormats(f *testing.F) {
	for kind, text := range []string{atlasSchema + atlasMore, prismaSchema + prismaMore, cockroachSchema} {
		// Each seed lacks one word.
		for words, i := strings.Split(text, " "), 0; i < len(words); i++ {
			f.Add(strings.Join(words[:i], " ")+" "+strings.Join(words[i+1:], " "), uint(kind))
		}
	}
	f.Fuzz(func(t *testing.T, text string, kind uint) {
		input := &file{path: []string{"a.hcl", "a.prisma", "1.sql"}[kind%3], text: text, dialects: []syntax.Dialect{syntax.Postgres}, strict: true}
		translate([]*file{input})
		input.parse()
		for _, s := range input.statements {
			if s.origin.Line < 1 || s.origin.Line > 1+strings.Count(text, "\n") {
				t.Errorf("%s is placed on line %d", s.Text, s.origin.Line)
			}
		}
	})
}

func TestANamedFolderLeavesOutItsHiddenOnes(t *testing.T) {
	root := files{".db/1.sql": "CREATE TABLE a (id int)", ".db/.old/1.sql": "CREATE TABLE b (id int)"}.write(t, asIs)
	if c, errs := Discover(root, &config.Config{Schema: []string{".db"}}); outline(c) != "a(id)" || len(errs) > 0 {
		t.Errorf("got %s %v", outline(c), errs)
	}
}
