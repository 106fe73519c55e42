package jobs

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tenantvet/tenantvet/analyzer/internal/golang/program"
	"github.com/tenantvet/tenantvet/analyzer/internal/project/cache"
)

// Pool hands the main tracker the results of jobs that helpers have run ahead of it, each on its own copy
// of the program. They are checked as those of the cache are, so a helper that goes astray only wastes its time.
type Pool[R any] struct {
	claims sync.Map
	// passed counts the jobs that the main tracker has come to.
	passed atomic.Int64
}

// offer is a helper's result, which is set once done is closed. The main tracker claims a job with a nil one.
type offer[R any] struct {
	done         chan struct{}
	result       *R
	dependencies []dependency
}

// TakeFrom has the tracker look in a pool before it runs a job.
func (t *Tracker[R]) TakeFrom(pool *Pool[R]) {
	t.pool = pool
	pool.passed.Store(t.jobs)
}

// claim returns the offer of the helper that has started a job, if one has. No other will.
func (p *Pool[R]) claim(key cache.Key, own *offer[R]) (other *offer[R], taken bool) {
	if p == nil {
		return nil, false
	}
	known, taken := p.claims.LoadOrStore(key, own)
	other, _ = known.(*offer[R])
	return other, taken
}

// accept waits for an offer, and stores its result if that fits.
func (t *Tracker[R]) accept(key cache.Key, o *offer[R]) *R {
	if <-o.done; o.result == nil || slices.ContainsFunc(o.dependencies, func(d dependency) bool { return t.dependency(d.Read) != d }) {
		return nil
	}
	var reads []program.Read
	for _, d := range o.dependencies {
		reads = append(reads, d.Read)
	}
	t.store.add(key, o.result, reads, t.dependency)
	o.dependencies = nil
	return o.result
}

// minLead is how many jobs a helper keeps ahead of the main tracker, which would otherwise wait for each in turn.
const minLead = 8

// Help runs a job for a pool, if it lies far enough ahead and nobody has started it, or else if it is needed.
// Its number counts the jobs of the round up to it.
func (t *Tracker[R]) Help(pool *Pool[R], number int64, name string, needed bool, job func() *R) (result *R, ran bool) {
	key, o := t.keyOf(name), &offer[R]{done: make(chan struct{})}
	defer t.store.program.Watch(t.store.program.Watch(nil))
	defer close(o.done)
	if !needed {
		if number < pool.passed.Load()+minLead {
			return nil, false
		} else if _, taken := pool.claim(key, o); taken {
			return nil, false
		}
	}
	result, reads, alone := t.perform(name, job)
	if alone {
		for _, read := range reads {
			o.dependencies = append(o.dependencies, t.dependency(read))
		}
		o.result = result
	}
	return result, true
}
