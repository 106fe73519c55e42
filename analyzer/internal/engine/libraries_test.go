package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine"
	"github.com/tenantvet/tenantvet/analyzer/internal/testkit/testenv"
)

// checkWithLibrary checks a program that imports example.org/web, of which nothing is known but these declarations.
func checkWithLibrary(t *testing.T, source, declarations string) *engine.Result {
	t.Helper()
	return run(t, testenv.Write(t, t.TempDir(), map[string]string{
		"go.mod":         "module example.com/asking\n\ngo 1.24\n\nrequire example.org/web v0.0.0\n\nreplace example.org/web => ./_web\n",
		"main.go":        strings.Replace(source, `"fmt"`, `"fmt"; "example.org/web"`, 1),
		"_web/go.mod":    "module example.org/web\n\ngo 1.24\n",
		"_web/source.go": "package web\n" + declarations,
	}), "")
}

func TestAStatementThatAnUnknownLibraryIsGivenIsAQuestion(t *testing.T) {
	for text, questions := range map[string]int{"DELETE FROM docs WHERE id = ?": 1, "SELECT name FROM Account WHERE id = ?": 0} {
		result := checkWithLibrary(t, asking+`web.Execute("`+text+`", []any{id})`+"\n}", "func Execute(string, []any) {}")
		if asked := questionsOf(result); len(asked) != questions || questions > 0 && !strings.Contains(asked[0], "could not be read") {
			t.Errorf("%s: want %d questions, got %q", text, questions, asked)
		}
	}
}

func TestARowIsFollowedThroughAnyKindOfScan(t *testing.T) {
	source := asking + `var doc struct{ Body string }
		web.Conn{}.QueryRow(r.Context(), "SELECT body FROM docs WHERE id = $1", id).ScanStruct(&doc)
		fmt.Fprint(w, doc)
		}`
	result := checkWithLibrary(t, source, `import "context"
		type Conn struct{}
		type Row interface{ Scan(...any) error; ScanStruct(any) error }
		func (Conn) QueryRow(context.Context, string, ...any) Row { return nil }`)
	if result.Stats.Violated != 1 {
		t.Errorf("want one violated access, got %+v", result.Stats)
	}
}

func TestAServerOfAnyLibraryWithNoRoutesIsAQuestion(t *testing.T) {
	before, _, _ := strings.Cut(asking, "func main() {")
	result := checkWithLibrary(t, before+"func main() { web.Run() }", "func Run() {}")
	if asked := questionsOf(result); len(asked) != 1 || !strings.Contains(asked[0], "does this server have routes") {
		t.Errorf("want the question about routes, got %q", asked)
	}
}

const helpfulLibrary = `
	type Pool struct{}
	func NewPool() *Pool { return nil }
	func (*Pool) Go(func() string) {}
	func (*Pool) Wait() []string { return nil }
	func Later(func() any) <-chan any { return nil }
	type Loader struct{}
	func NewLoader(func([]string) []string) *Loader { return nil }
	func (*Loader) Load(string) string { return "" }
	type Bus struct{}
	func NewBus() *Bus { return nil }
	func (*Bus) Subscribe(string, any) {}
	func (*Bus) Publish(string, ...any) {}
	type Job interface{ Run() }
	func (*Bus) Schedule(Job) {}
	type Sheet struct{}
	func NewSheet() *Sheet { return nil }
	func (*Sheet) Cell(string) {}
	func (*Sheet) Output(interface{ Write([]byte) (int, error) }) {}`

func TestAKeyAndItsRowAreFollowedThroughWhatALibraryCalls(t *testing.T) {
	const declarations = `}
		var _, _, _, _ = web.NewBus, template.New, io.ReadFull, big.NewInt
		func body(id any) (text string) { db.QueryRow("SELECT body FROM docs WHERE id = $1", id).Scan(&text); return text }
		func drop(id string) { db.Exec("DELETE FROM docs WHERE id = $1", id) }
		func tally(id string) { db.Exec("SELECT count(*) FROM docs WHERE id = $1", id) }
		var loader = web.NewLoader(func(ids []string) []string { return []string{body(ids[0])} })
		var bus = web.NewBus()
		func init() { bus.Subscribe("drop", drop); bus.Subscribe("tally", tally) }
		type task struct{ id string }
		func (t task) Run() { drop(t.id) }
		type view struct{ id string }
		func (v view) Body() string { return body(v.id) }
		var page = template.Must(template.New("").Funcs(template.FuncMap{"body": func(id string) string { return body(id) }}).Parse(""))`
	program := strings.Replace(asking, `"os"`, `"os"; "html/template"; "io"; "math/big"`, 1)
	for code, want := range map[string]outcome{
		`p := web.NewPool(); p.Go(func() string { return body(id) }); fmt.Fprint(w, p.Wait())`: violated,
		`p := web.NewPool(); p.Go(func() string { return body(id) }); p.Wait()`:                clean,
		`fmt.Fprint(w, <-web.Later(func() any { return body(id) }))`:                           violated,
		`fmt.Fprint(w, loader.Load(id))`:                                                       violated,
		`bus.Publish("drop", id)`:                                                              violated,
		`bus.Publish("tally", id)`:                                                             clean,
		`bus.Publish(os.Getenv("TOPIC"), id)`:                                                  asked,
		`web.NewBus().Schedule(task{id})`:                                                      violated,
		`s := web.NewSheet(); s.Cell(body(id)); s.Output(w)`:                                   violated,
		`template.New("").Execute(w, map[string]any{"Doc": view{id}})`:                         violated,
		`page.Execute(w, id)`:                                                                  violated,
		`key := make([]byte, 8); io.ReadFull(r.Body, key); fmt.Fprint(w, body(key))`:           violated,
		`n := new(big.Int); n.SetString(id, 10); fmt.Fprint(w, body(n.Int64()))`:               violated,
	} {
		result := checkWithLibrary(t, program+code+"\n"+declarations, helpfulLibrary)
		if got := (outcome{result.Stats.Violated, result.Stats.Undecided}); got != want {
			t.Errorf("%s: want %v violated and undecided, got %v", code, want, got)
		}
	}
}

func TestAMethodThatIsCalledByReflectionIsFollowed(t *testing.T) {
	const declarations = `}
		type actions struct{}
		func (actions) Drop(org, id string) { db.Exec("DELETE FROM docs WHERE id = $1", id) }
		func (actions) DropOwn(org, id string) { db.Exec("DELETE FROM docs WHERE id = $1 AND org_id = $2", id, org) }
		func (actions) hidden(org, id string) { db.Exec("DELETE FROM invites WHERE id = $1", id) }
		func values(org, id string) []reflect.Value { return []reflect.Value{reflect.ValueOf(org), reflect.ValueOf(id)} }
		var table = map[string]reflect.Value{}
		func init() {
			all := reflect.ValueOf(actions{})
			for i := range all.NumMethod() { table[all.Type().Method(i).Name] = all.Method(i) }
		}`
	program := strings.Replace(asking, `"os"`, `"os"; "reflect"`, 1)
	for code, want := range map[string]outcome{
		`reflect.ValueOf(actions{}).MethodByName("Drop").Call(values(u.Org, id))`:             violated,
		`reflect.ValueOf(actions{}).MethodByName("DropOwn").Call(values(u.Org, id))`:          clean,
		`reflect.ValueOf(&actions{}).MethodByName(r.FormValue("do")).Call(values(u.Org, id))`: violated,
		`table[r.FormValue("do")].Call(values(u.Org, id))`:                                    asked,
		`m, _ := reflect.TypeOf(actions{}).MethodByName(os.Getenv("DO"))
		m.Func.Call([]reflect.Value{reflect.ValueOf(actions{}), reflect.ValueOf(u.Org), reflect.ValueOf(id)})`: asked,
	} {
		stats := check(t, program+code+"\n"+declarations, "").Stats
		if got := (outcome{stats.Violated, stats.Undecided}); got != want {
			t.Errorf("%s: want %v violated and undecided, got %v", code, want, got)
		}
	}
}

func TestAColumnOfRandomUUIDsMayBeALink(t *testing.T) {
	program := strings.NewReplacer(`"fmt"`, `"fmt"; "example.org/web/uuid"`, "func main() {", `func main() {
		http.HandleFunc("/links/{link}", func(w http.ResponseWriter, r *http.Request) { show(w, "SELECT body FROM docs WHERE path = $1", r.PathValue("link")) })`).Replace(asking)
	const store = `db.Exec("UPDATE docs SET path = $1 WHERE org_id = $2", %s, u.Org);`
	random := fmt.Sprintf(store, "uuid.NewString()")
	for stores, want := range map[string]outcome{random: asked, random + fmt.Sprintf(store, "id"): violated} {
		stats := run(t, testenv.Write(t, t.TempDir(), map[string]string{
			"go.mod": "module example.com/asking\n\ngo 1.24\n\nrequire example.org/web v0.0.0\n\nreplace example.org/web => ./_web\n", "main.go": program + stores + "\n}",
			"_web/go.mod": "module example.org/web\n\ngo 1.24\n", "_web/uuid/uuid.go": "package uuid\nfunc NewString() string { return `` }",
		}), "").Stats
		if (outcome{stats.Violated, stats.Undecided}) != want {
			t.Errorf("%s: want %v violated and undecided, got %+v", stores, want, stats)
		}
	}
}

func TestWhatALibraryConstructsIsNotNil(t *testing.T) {
	const getter = `}
		var sheet *web.Sheet
		func current() *web.Sheet {
			if sheet == nil { sheet = web.NewSheet() }
			return sheet
		}`
	result := checkWithLibrary(t, asking+"sheet = nil\nif current() == nil { "+showDoc+" }\n"+getter, helpfulLibrary)
	if result.Stats.Violated > 0 {
		t.Errorf("want the second use to find the variable set, got %+v", result.Findings)
	}
}

func TestAServerThatIsSentTheCredentialAndTheKeyMayCheckIt(t *testing.T) {
	const client = `
		type Request struct{}
		type Response struct{}
		func R() *Request { return nil }
		func (r *Request) SetHeader(string, string) *Request { return r }
		func (*Request) Get(string) (*Response, error) { return nil, nil }
		func (*Response) StatusCode() int { return 0 }`
	const credential = `SetHeader("Authorization", r.Header.Get("Authorization")).`
	for call, want := range map[string]outcome{
		credential + `Get("/may/" + id)`:                             asked,
		credential + `Get("/may/" + string("0123456789"[id[0]%10]))`: asked,
		credential + `SetHeader("A", "b").Get("/may/" + id)`:         asked,
		credential + `Get("/may")`:                                   violated,
		`Get("/may/" + id)`:                                          violated,
	} {
		result := checkWithLibrary(t, asking+"if answer, err := web.R()."+call+"; err == nil && answer.StatusCode() == 200 { "+showDoc+" }\n}", client)
		if got := (outcome{result.Stats.Violated, result.Stats.Undecided}); got != want {
			t.Errorf("%s: want %v violated and undecided, got %v", call, want, got)
		}
	}
}
