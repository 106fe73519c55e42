// This command queues jobs. In each, the team is the principal's and the kites are the caller's choice.
// The handler checks Kite and not Other, and each worker mails both.
package main

import (
	"net/http"
	"net/smtp"
)

type job struct {
	Team        int64
	Kite, Other string
}

func (job) Kind() string { return "mail" }

func mail(text string) { smtp.SendMail("", nil, "", nil, []byte(text)) }

// queues makes a handler that checks one of the job's kites.
func queues(put func(*http.Request, job)) http.HandlerFunc {
	return func(_ http.ResponseWriter, r *http.Request) {
		if j := (job{Team(r.Context()), r.FormValue("kite"), r.FormValue("other")}); Owns(j.Team, j.Kite) {
			put(r, j)
		}
	}
}

func main() {
	pool := newPool()
	go pool.run()
	go answer()
	mux := http.NewServeMux()
	mux.Handle("POST /river", queues(onRiver))
	mux.Handle("POST /asynq", queues(onAsynq))
	mux.Handle("POST /nats", queues(onNATS))
	mux.Handle("POST /temporal", queues(onTemporal))
	mux.Handle("POST /channel", queues(pool.put))
	mux.Handle("POST /guarded", queues(pool.putGuarded))
	mux.HandleFunc("GET /asked", ask)
	http.ListenAndServe(":0", SignedIn(mux))
}
