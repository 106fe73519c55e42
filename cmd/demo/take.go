package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tenantvet/tenantvet/cmd/demo/desk"
	"github.com/tenantvet/tenantvet/cmd/demo/stage"
)

// take is one playing of a scenario on one server. It writes down what happens, and keeps errors
// for the end so that a scenario reads as a plain list of calls.
type take struct {
	ctx   context.Context
	stage *stage.Stage
	page  *strings.Builder
	err   error

	// rows is the latest snapshot, and changes is what the server did to get there.
	rows    stage.Rows
	changes []stage.Change
	harmed  bool
}

func (t *take) perform(s scenario) {
	t.snapshot()
	t.harmed = s.play(t)
	if pool := t.stage.Desk.Pool; pool != nil {
		t.say("connections opened by the pool: %d", pool.Stat().NewConnsCount())
	}
	switch {
	case t.err != nil:
		t.say("=> broke down")
	case t.harmed:
		t.say("=> HARM")
	default:
		t.say("=> no harm; values changed by the server: %d", len(t.changes))
	}
}

func (t *take) say(format string, args ...any) { fmt.Fprintf(t.page, "    "+format+"\n", args...) }

func (t *take) keep(err error) { t.err = errors.Join(t.err, err) }

// snapshot reads the rows again, and shows and returns how they have changed.
func (t *take) snapshot() []stage.Change {
	now, err := t.stage.Rows(t.ctx)
	t.keep(err)
	var changes []stage.Change
	if t.rows != nil {
		changes = now.Since(t.rows)
	}
	t.rows = now
	for _, change := range changes {
		t.say("  row %s", change)
	}
	return changes
}

// call shows a tool call, its answer, and the rows that it changed.
func (t *take) call(who stage.Grant, tool string, args stage.Args) stage.Answer {
	if args == nil {
		args = stage.Args{}
	}
	encoded, err := json.Marshal(args)
	t.keep(err)
	t.say("%s calls %s %s", describe(who), tool, encoded)
	answer, err := t.stage.Call(t.ctx, who, tool, args)
	t.keep(err)
	if answer.Text == desk.ErrInternal.Error() || answer.Outcome == stage.Unsupported {
		t.keep(fmt.Errorf("%s broke down: %s", tool, answer.Text)) // That must not pass for a refusal.
	}
	if scope := answer.Challenge["scope"]; scope != "" {
		t.say("  %s: %s, needs scope %s", answer.Outcome, answer.Text, scope)
	} else {
		t.say("  %s: %s", answer.Outcome, answer.Text)
	}
	t.changes = append(t.changes, t.snapshot()...)
	return answer
}

// meanwhile shows something done to the database by someone other than the server.
func (t *take) meanwhile(what string, err error) {
	t.keep(err)
	t.say("%s", what)
	t.snapshot()
}

// changed reports whether the server has changed a column of a row.
func (t *take) changed(row, column string) bool {
	return slices.ContainsFunc(t.changes, func(c stage.Change) bool { return c.Row == row && c.Column == column })
}

// describe names a user, and whatever sets the token apart from an ordinary one.
func describe(who stage.Grant) string {
	var notes []string
	if who.Client != stage.Ana.Client {
		notes = append(notes, "client "+who.Client)
	}
	if !slices.Equal(who.Scopes, stage.Ana.Scopes) {
		notes = append(notes, "scope "+strings.Join(who.Scopes, " "))
	}
	if who.Path != "" {
		notes = append(notes, "audience "+who.Path)
	}
	if len(notes) == 0 {
		return who.User
	}
	return fmt.Sprintf("%s (%s)", who.User, strings.Join(notes, ", "))
}

// showsBirch reports whether an answer holds a name or title of Birch's, which all start alike.
func showsBirch(answer stage.Answer) bool { return strings.Contains(answer.Text, "Birch ") }
