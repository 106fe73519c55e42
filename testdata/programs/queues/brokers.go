package main

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/gob"
	"encoding/json"
	"net/http"

	"github.com/hibiken/asynq"
	"github.com/nats-io/nats.go"
	"github.com/riverqueue/river"
	temporal "go.temporal.io/sdk/client"
	"go.temporal.io/sdk/workflow"
)

var (
	rivers    *river.Client[*sql.Tx]
	tasks     *asynq.Client
	bus       *nats.Conn
	workflows temporal.Client
)

func onRiver(r *http.Request, j job) {
	rivers.Insert(r.Context(), j, nil) // want "unchecked-id: request parameter .other.*error"
}

type riverWorker struct{ river.WorkerDefaults[job] }

func (*riverWorker) Work(_ context.Context, j *river.Job[job]) error {
	mail(Name(j.Args.Kite))
	mail(Name(j.Args.Other))
	return nil
}

func onAsynq(_ *http.Request, j job) {
	payload, _ := json.Marshal(j)
	tasks.Enqueue(asynq.NewTask("kite:mail", payload)) // want "unchecked-id: request parameter .other.*error"
	tasks.Enqueue(asynq.NewTask("kite:guarded", payload))
}

// Work is run by another command.
func Work(mux *asynq.ServeMux) {
	mux.HandleFunc("kite:mail", func(_ context.Context, t *asynq.Task) error {
		var j job
		json.Unmarshal(t.Payload(), &j)
		mail(Name(j.Kite))
		mail(Name(j.Other))
		return nil
	})
	mux.Handle("kite:guarded", guardedTask{})
	bus.Subscribe("kites.*.mail", func(m *nats.Msg) {
		var j job
		gob.NewDecoder(bytes.NewReader(m.Data)).Decode(&j)
		mail(Name(j.Kite))
		mail(Name(j.Other))
	})
}

type guardedTask struct{}

func (guardedTask) ProcessTask(_ context.Context, t *asynq.Task) error {
	var j job
	if json.Unmarshal(t.Payload(), &j) == nil && Owns(j.Team, j.Other) {
		mail(Name(j.Other))
	}
	return nil
}

func onNATS(_ *http.Request, j job) {
	var payload bytes.Buffer
	gob.NewEncoder(&payload).Encode(j)
	bus.Publish("kites.red.mail", payload.Bytes()) // want "unchecked-id: request parameter .other.*error"
	bus.Publish("kites.red.count", payload.Bytes())
}

func onTemporal(r *http.Request, j job) {
	workflows.ExecuteWorkflow(r.Context(), temporal.StartWorkflowOptions{}, mailBoth, j) // want "unchecked-id: request parameter .other.*error"
}

type activities struct{}

func (*activities) Find(_ context.Context, kite string) (string, error) { return Name(kite), nil }

func (*activities) Mail(_ context.Context, text string) error {
	mail(text)
	return nil
}

func mailBoth(ctx workflow.Context, j job) error {
	var a *activities
	for _, kite := range []string{j.Kite, j.Other} {
		var name string
		if err := workflow.ExecuteActivity(ctx, a.Find, kite).Get(ctx, &name); err != nil {
			return err
		}
		workflow.ExecuteActivity(ctx, "Mail", name)
	}
	return nil
}
