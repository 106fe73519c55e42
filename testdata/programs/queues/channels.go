package main

import (
	"io"
	"net/http"
	"time"
)

type pool struct{ plain, guarded chan job }

func newPool() *pool { return &pool{make(chan job, 1), make(chan job, 1)} }

func (p *pool) put(_ *http.Request, j job) {
	p.plain <- j // want "unchecked-id: request parameter .other.*error"
}

func (p *pool) putGuarded(_ *http.Request, j job) {
	select {
	case p.guarded <- j:
	default:
	}
}

// run also reports on every team, which no request makes it do.
func (p *pool) run() {
	report()
	for tick := time.Tick(time.Hour); ; {
		select {
		case <-tick:
			report()
		case j := <-p.guarded:
			if Owns(j.Team, j.Other) {
				mail(Name(j.Other))
			}
		case j := <-p.plain:
			mail(Name(j.Kite))
			mail(Name(j.Other))
		}
	}
}

func report() {
	var names string
	DB.QueryRow(`SELECT string_agg(name, ',') FROM kites`).Scan(&names)
	mail(names)
}

type question struct {
	kite  string
	reply chan string
}

var questions = make(chan question)

func answer() {
	for q := range questions {
		q.reply <- Name(q.kite)
	}
	report()
}

func ask(w http.ResponseWriter, r *http.Request) {
	reply := make(chan string)
	select { // want "unchecked-id: request parameter .kite.*error"
	case questions <- question{r.FormValue("kite"), reply}:
		io.WriteString(w, <-reply)
	case <-r.Context().Done():
	}
}
