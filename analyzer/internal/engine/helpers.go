package engine

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tenantvet/tenantvet/analyzer/internal/engine/jobs"
	"github.com/tenantvet/tenantvet/analyzer/internal/exec/driver"
)

// A helper is a second interpreter that goes through a round on another core. It follows what the main one
// has done so far, and then runs jobs that lie ahead. Nothing that it does changes the output.

// A helper reads the program, runs the wiring and judges statements for itself, which takes a quarter more
// work and memory. So it starts only where entry points take minStepsPerJob on average, and those that are
// left are likely to take minStepsLeft.
var minStepsPerJob, minStepsLeft = 4000, 8_000_000

// maxHelpers bounds the memory that helpers take.
const maxHelpers = 3

// team is the main interpreter's side of its helpers.
type team struct {
	// history has each job so far.
	history []past
	// serving says that the entry points are being run. steps and jobs count those so far.
	serving     bool
	steps, jobs int
	// dismissedAt is what steps was when the last crew had to be sent away.
	dismissedAt int

	// crew is nil while no helper is at work.
	crew    *crew
	running sync.WaitGroup
}

// crew is the helpers that have started together.
type crew struct {
	pool    jobs.Pool[contribution]
	stopped atomic.Bool
}

// dismiss has the helpers stop at their next job.
func (t *team) dismiss() {
	if t.crew != nil {
		t.crew.stopped.Store(true)
	}
	t.crew = nil
}

// past is a job that the main interpreter has gone by. It has no effects if the helper has to run it too.
type past struct {
	effects      *driver.Effects
	sawPrincipal bool
}

// helper is a round's state while it helps another.
type helper struct {
	*crew
	// jobs counts those that it has come to.
	jobs int64
	// ahead is the part of the history that it has yet to follow.
	ahead []past
	// stage is the driver's at the end of the history.
	stage int
}

// recordJob is told of each job of the main interpreter, and starts helpers once they are worth it.
func (r *round) recordJob(c *contribution, how jobs.Source, mayPassOn bool, steps int) {
	t, count := &r.team, min(r.Cores-1, maxHelpers)
	if count <= 0 || r.RunAll {
		return
	}
	job := past{sawPrincipal: r.driver.Prover.SawPrincipal}
	if how != jobs.LeftState {
		job.effects = c.Effects
	}
	if t.history = append(t.history, job); !t.serving {
		return
	}
	t.steps, t.jobs = t.steps+steps, t.jobs+1
	if t.crew != nil && how == jobs.LeftState && !mayPassOn {
		// A helper that has skipped this job lacks what it has left, so no later result of its would fit.
		t.dismiss()
		t.dismissedAt = t.steps
	}
	if t.crew != nil || !r.needsHelp() {
		return
	}
	t.crew = &crew{}
	r.tracker.TakeFrom(&t.crew.pool)
	for range count {
		in, schema := r.Input, *r.checker.Schema
		in.Cache, in.Progress, schema.Lookups = nil, nil, nil
		h := &helper{crew: t.crew, ahead: slices.Clone(t.history), stage: r.driver.Stage}
		t.running.Go(func() {
			// The main interpreter meets the same failure, and reports it.
			defer func() { _ = recover() }()
			if whole, err := newRun(in, &schema); err == nil {
				own := whole.newRound()
				own.helper = h
				own.driver.Initialise()
				own.driver.Statements(in.Focus)
				own.driver.Entries()
			}
		})
	}
}

func (r *round) needsHelp() bool {
	t := &r.team
	// The first few jobs say little about the rest.
	average := t.steps / t.jobs
	return average >= minStepsPerJob && t.steps-t.dismissedAt >= minStepsLeft/8 && average*max(r.driver.RouteCount()-t.jobs, 0) >= minStepsLeft
}

// serve runs the entry points.
func (r *round) serve() {
	defer func() {
		r.team.dismiss()
		r.team.running.Wait()
	}()
	defer r.program.Watch(r.program.Watching())
	defer func() {
		if cause := recover(); cause != nil && cause != (restart{}) {
			panic(cause)
		}
	}()
	r.team.serving = true
	r.driver.Entries()
}

// quitIfDone ends a helper that is no longer needed. After its stage it would run the handlers that it has skipped.
func (r *round) quitIfDone() {
	if h := r.helper; h != nil && (h.stopped.Load() || r.driver.Stage > h.stage) {
		runtime.Goexit()
	}
}

// help is Run for a helper.
func (r *round) help(name string, mayPassOn bool, job func() *contribution) *driver.Effects {
	h := r.helper
	r.quitIfDone()
	if h.jobs++; len(h.ahead) > 0 {
		known := h.ahead[0]
		if h.ahead, mayPassOn = h.ahead[1:], true; known.effects != nil {
			r.driver.Prover.SawPrincipal = known.sawPrincipal
			return known.effects
		}
	}
	switch c, ran := r.tracker.Help(&h.pool, h.jobs, name, mayPassOn, job); {
	case !ran:
		return &driver.Effects{}
	case c != nil:
		return c.Effects
	}
	return nil
}
