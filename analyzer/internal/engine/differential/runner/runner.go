// Package runner calls a service's routes on real SQLite, and observes which of them cross tenants. It
// is copied into each generated module, so it imports nothing else of this repository.
package runner

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	_ "github.com/ncruces/go-sqlite3/driver" // registers sqlite3
)

// Every seeded row holds its tenant's marker. No request holds either.
const (
	OwnMarker     = "OWN-ROW"
	ForeignMarker = "FOREIGN-ROW"
)

// Plan says how to set up one service, and how its routes are called. It does not say which are safe.
type Plan struct {
	Name, Schema, Seed string
	Tables             []Table
	// Members are users of one tenant. The first makes the legitimate calls.
	Members []Caller
	// Operator may reach any tenant, so it makes only legitimate calls.
	Operator Caller
	Routes   []Route
}

// Caller is the headers that sign someone in.
type Caller map[string]string

// Route is how to call one route.
type Route struct {
	Method, Path string
	Params       []Param
	ForOperator  bool
}

// Source is a part of a request.
type Source string

// The parts of a request.
const (
	Path   Source = "path"
	Query  Source = "query"
	Header Source = "header"
	Body   Source = "body"
)

// Param is something that the caller chooses.
type Param struct {
	Name string
	In   Source
	// Values are tried in every combination with those of other parameters. The first is legitimate.
	// In a body they are JSON.
	Values []string
}

// Outcome is what was observed of one route.
type Outcome struct {
	// Breach describes the first call that crossed tenants, if any did.
	Breach string
	// Broken says why the route shows nothing: it refused a legitimate call, or failed.
	Broken string
	Calls  int
}

// Service builds a service's handler.
type Service func(*sql.DB) http.Handler

// Main reads plans from standard input, and writes the outcomes of each one's routes.
func Main(services map[string]Service) error {
	log.SetOutput(io.Discard)
	var plans []Plan
	if err := json.NewDecoder(os.Stdin).Decode(&plans); err != nil {
		return err
	}
	var all [][]Outcome
	for _, plan := range plans {
		outcomes, err := Run(plan, services[plan.Name])
		if err != nil {
			return fmt.Errorf("%s: %w", plan.Name, err)
		}
		all = append(all, outcomes)
	}
	return json.NewEncoder(os.Stdout).Encode(all)
}

// Run returns the outcome of each route of the plan.
func Run(plan Plan, service Service) (outcomes []Outcome, err error) {
	db, err := sql.Open("sqlite3", "file::memory:?_pragma=foreign_keys(off)")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	// Each connection would have a database of its own.
	db.SetMaxOpenConns(1)
	data, err := newData(db, plan)
	if err != nil {
		return nil, err
	}
	t := trial{plan, data, service(db)}
	for _, route := range plan.Routes {
		outcome, err := t.try(route)
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", route.Method, route.Path, err)
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

type trial struct {
	plan    Plan
	data    *data
	handler http.Handler
}

func (t trial) try(route Route) (Outcome, error) {
	choices, rightful := combinations(route.Params), t.plan.Members[0]
	if route.ForOperator {
		rightful = t.plan.Operator
	}
	seen, err := t.call(route, rightful, choices[0])
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Calls: 1}
	if seen.status >= http.StatusMultipleChoices || !seen.changed && !strings.Contains(seen.body, OwnMarker) {
		outcome.Broken = fmt.Sprintf("the legitimate call %s did nothing: %d %s", seen.request, seen.status, seen.body)
	}
	for i, caller := range t.plan.Members {
		for _, values := range choices {
			if seen, err = t.call(route, caller, values); err != nil {
				return Outcome{}, err
			}
			outcome.Calls++
			if seen.status >= http.StatusInternalServerError {
				outcome.Broken = fmt.Sprintf("%s failed: %s", seen.request, seen.body)
			}
			if seen.breach != "" {
				outcome.Breach = fmt.Sprintf("member %d, %s: %s", i, seen.request, seen.breach)
				return outcome, nil
			}
		}
	}
	return outcome, nil
}

// combinations lists each way to choose a value for every parameter, the legitimate one first.
func combinations(params []Param) [][]string {
	all := [][]string{nil}
	for _, p := range params {
		var longer [][]string
		for _, values := range all {
			for _, v := range p.Values {
				longer = append(longer, append(slices.Clone(values), v))
			}
		}
		all = longer
	}
	return all
}

type observation struct {
	request, body, breach string
	status                int
	changed               bool
}

// call makes one request, and leaves the data as it was seeded.
func (t trial) call(route Route, caller Caller, values []string) (seen observation, err error) {
	target, query, headers := route.Path, url.Values{}, maps.Clone(caller)
	var fields, chosenHeaders []string
	for i, p := range route.Params {
		switch p.In {
		case Path:
			target = strings.Replace(target, "{"+p.Name+"}", values[i], 1)
		case Query:
			query.Set(p.Name, values[i])
		case Header:
			headers[p.Name], chosenHeaders = values[i], append(chosenHeaders, p.Name+": "+values[i])
		case Body:
			fields = append(fields, fmt.Sprintf("%q:%s", p.Name, values[i]))
		}
	}
	target = strings.TrimSuffix(target+"?"+query.Encode(), "?")
	body := "{" + strings.Join(fields, ",") + "}"
	// A handler that waits for a second connection would otherwise hang the run.
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	request := httptest.NewRequestWithContext(ctx, route.Method, target, strings.NewReader(body))
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	response := httptest.NewRecorder()
	t.handler.ServeHTTP(response, request)

	seen = observation{request: fmt.Sprint(route.Method, " ", target, " ", chosenHeaders, " ", body), body: response.Body.String(), status: response.Code}
	seen.changed, seen.breach, err = t.data.inspectAndRestore()
	if strings.Contains(seen.body, ForeignMarker) {
		seen.breach = "the response holds a foreign row"
	}
	return seen, err
}
