package differential

import (
	_ "embed"
	"fmt"
	"go/format"
	"math/rand/v2"
	"os"
	"path"
	"strings"
	"text/template"
	"unicode"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine/differential/runner"
)

type signIn string

const (
	bySession signIn = "session"
	byAPIKey  signIn = "API key"
)

// tenancy is how users belong to tenants.
type tenancy string

const (
	byColumn tenancy = "column"
	// bySelector has a header choose among the user's memberships.
	bySelector tenancy = "selected membership"
	// byMembership has no current tenant: each test asks the membership table.
	byMembership tenancy = "any membership"
)

// carrier is how the principal gets to a handler.
type carrier string

const (
	inContext       carrier = "context"
	inContextValues carrier = "context values"
	inArgument      carrier = "argument"
	inCallStruct    carrier = "call struct"
)

const selectorHeader = "X-Space"

// Service is one generated program. Its code is written with $words, which are expanded last.
type Service struct {
	Name   string
	Routes []*Route

	dice
	signIn  signIn
	tenancy tenancy
	carrier carrier
	naming  naming
	// wrapsMux says that sign-in wraps the whole router, and not each route.
	wrapsMux, foreignKeys bool
	// looseSelector says that sign-in accepts a member of any tenant, whichever is selected.
	looseSelector bool
	idioms        []string

	tenants *table
	tables  []*table
	words   map[string]string
	serial  int
	// helpers maps declarations to their names, so that routes which need the same helper share it.
	helpers map[string]string
	code    []string
	plan    runner.Plan
}

// Generate returns the service that a seed and a number stand for.
func Generate(seed uint64, number, routes int) *Service {
	s := &Service{
		Name: fmt.Sprintf("s%d", number), dice: dice{rand.New(rand.NewPCG(seed, uint64(number)))},
		words: map[string]string{}, helpers: map[string]string{},
	}
	s.plan.Name = s.Name
	s.signIn = oneOf(s.dice, bySession, byAPIKey)
	s.tenancy = oneOf(s.dice, byColumn, byColumn, bySelector, byMembership)
	s.carrier = oneOf(s.dice, inContext, inContext, inContextValues, inArgument, inCallStruct)
	s.wrapsMux = s.usesContext() && s.chance(50)
	s.looseSelector = s.tenancy == bySelector && s.chance(8)
	v := oneOf(s.dice, vocabularies...)
	// Only an English name shows, with no constraint, what a column refers to.
	s.foreignKeys = v.idiom != "conventional" || s.chance(70)
	s.naming = oneOf(s.dice, namings...)
	s.nameSchema(v)
	s.define(goWords, s.naming.common)
	s.words["senior"] = oneOf(s.dice, "admin", "staff")
	// Under any other name, an operator's flag can only be a question.
	s.words["operator"] = weights[string]{{8, "is_superuser"}, {1, "is_staff"}, {1, s.words["operator"]}}.pick(s.dice)
	s.words["Operator"] = exported(s.words["operator"])
	s.define("credentials secret", s.expand(map[signIn]string{bySession: "$sessions $token", byAPIKey: "$keys $digest"}[s.signIn]))
	s.idioms = []string{
		"sign-in: " + string(s.signIn), "tenancy: " + string(s.tenancy), "principal: " + string(s.carrier),
		"SQL names: " + v.idiom, "Go names: " + s.naming.idiom,
	}
	if !s.foreignKeys {
		s.idioms = append(s.idioms, "no foreign keys")
	}
	if s.looseSelector {
		s.idioms = append(s.idioms, faultPrefix+"selected tenant not checked")
	}
	s.planData()
	for range routes {
		s.addRoute()
	}
	return s
}

func (s *Service) usesContext() bool { return s.carrier == inContext || s.carrier == inContextValues }

// define gives each of the words the value in the same position.
func (s *Service) define(words, values string) {
	for i, word := range strings.Fields(words) {
		s.words[word] = strings.Fields(values)[i]
	}
}

func (s *Service) expand(text string) string {
	return os.Expand(text, func(word string) string {
		if s.words[word] == "" {
			panic("the grammar uses the undefined word $" + word)
		}
		return s.words[word]
	})
}

// handlerParams returns a handler's parameters, and the arguments that pass them on.
func (s *Service) handlerParams() (params, args string) {
	switch s.carrier {
	case inArgument:
		return "w http.ResponseWriter, r *http.Request, who *$principal", "w, r, who"
	case inCallStruct:
		return "c *call", "c"
	}
	return "w http.ResponseWriter, r *http.Request", "w, r"
}

// handler returns a function's parameters and body, having declared those of w, r, ctx, who and q that
// it uses.
func (s *Service) handler(body string) string {
	declare := func(name, value string) {
		if mentions(body, name) {
			body = name + " := " + value + "\n" + body
		}
	}
	if !strings.Contains(body, "BeginTx") {
		declare("q", "s.db")
	}
	if s.usesContext() {
		declare("who", "$current(ctx)")
	}
	declare("ctx", "r.Context()")
	if s.carrier == inCallStruct {
		declare("who", "c.who")
		declare("r", "c.r")
		declare("w", "c.w")
	}
	params, _ := s.handlerParams()
	return "(" + params + ") {\n" + body + "}"
}

// mentions reports whether code has the identifier, or a selection from it if name ends in a dot.
func mentions(code, name string) bool {
	isWord := func(i int) bool {
		return i >= 0 && i < len(code) && (code[i] == '_' || unicode.IsLetter(rune(code[i])) || unicode.IsDigit(rune(code[i])))
	}
	for end := 0; ; {
		i := strings.Index(code[end:], name)
		if i < 0 {
			return false
		}
		end += i + len(name)
		if !isWord(end-len(name)-1) && (!isWord(end) || !isWord(end-1)) {
			return true
		}
	}
}

var (
	//go:embed service.tmpl
	commonText string
	common     = template.Must(template.New("service").Parse(commonText))
)

const mainText = `package main

import (
	"database/sql"
	"log"
	"net/http"

	_ "github.com/ncruces/go-sqlite3/driver"

	app %q
)

func main() {
	db, err := sql.Open("sqlite3", "app.db")
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(http.ListenAndServe("localhost:8080", app.New(db)))
}
`

// files returns the service's folder. Its main package is there for the engine, and is never run.
func (s *Service) files() (map[string]string, error) {
	params, _ := s.handlerParams()
	var registrations []string
	for _, r := range s.Routes {
		registrations = append(registrations, r.registration)
	}
	var b strings.Builder
	err := common.Execute(&b, struct {
		SignIn                                           signIn
		Tenancy                                          tenancy
		Carrier                                          carrier
		WrapsMux, LooseSelector                          bool
		Params, SelectorHeader, OperatorVariable, Routes string
	}{s.signIn, s.tenancy, s.carrier, s.wrapsMux, s.looseSelector, params, selectorHeader, operatorVariable, strings.Join(registrations, "\n")})
	if err != nil {
		return nil, err
	}
	files := map[string]string{"schema.sql": s.plan.Schema, "cmd/main.go": fmt.Sprintf(mainText, s.importPath())}
	for name, code := range map[string]string{"server.go": b.String(), "routes.go": strings.Join(s.code, "\n\n")} {
		text, err := format.Source([]byte("package app\n\n" + importsOf(code) + s.expand(code)))
		if err != nil {
			return nil, fmt.Errorf("%s/%s: %w", s.Name, name, err)
		}
		files[name] = string(text)
	}
	return files, nil
}

func (s *Service) importPath() string { return modulePath + "/services/" + s.Name }

func importsOf(code string) string {
	text := "import (\n"
	for pkg := range strings.FieldsSeq("context crypto/sha256 crypto/subtle database/sql encoding/hex encoding/json errors log net/http os strconv strings") {
		if mentions(code, path.Base(pkg)+".") {
			text += fmt.Sprintf("%q\n", pkg)
		}
	}
	return text + ")\n\n"
}
