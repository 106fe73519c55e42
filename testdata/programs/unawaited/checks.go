package unawaited

import (
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

func Races(_ http.ResponseWriter, r *http.Request) {
	id, denied := r.PathValue("id"), false
	go func() { denied = !owns(r, id) }()
	if !denied {
		remove(id) // want "unchecked-id.*error"
	}
}

// RacesSafely refuses unless the check has finished and passed.
func RacesSafely(_ http.ResponseWriter, r *http.Request) {
	id, allowed := r.PathValue("id"), false
	go func() { allowed = owns(r, id) }()
	if allowed {
		remove(id)
	}
}

func mustOwn(r *http.Request, id string) {
	if !owns(r, id) {
		panic("denied")
	}
}

func PanicsTooLate(_ http.ResponseWriter, r *http.Request) {
	go mustOwn(r, r.PathValue("id"))
	remove(r.PathValue("id")) // want "unchecked-id.*error"
}

func WaitsForGroup(_ http.ResponseWriter, r *http.Request) {
	id, denied := r.PathValue("id"), false
	var wg sync.WaitGroup
	wg.Add(1)
	go func() {
		defer wg.Done()
		denied = !owns(r, id)
	}()
	if wg.Wait(); !denied {
		remove(id)
	}
}

func WaitsTooLate(_ http.ResponseWriter, r *http.Request) {
	id, denied := r.PathValue("id"), false
	var wg sync.WaitGroup
	wg.Go(func() { denied = !owns(r, id) })
	if !denied {
		remove(id) // want "unchecked-id.*error"
	}
	wg.Wait()
}

func WaitsForSignal(_ http.ResponseWriter, r *http.Request) {
	id, denied, done := r.PathValue("id"), false, make(chan struct{})
	go func() {
		denied = !owns(r, id)
		close(done)
	}()
	if <-done; !denied {
		remove(id)
	}
}

func WaitsForAnswer(_ http.ResponseWriter, r *http.Request) {
	id, answer := r.PathValue("id"), make(chan bool)
	go func() { answer <- owns(r, id) }()
	if <-answer {
		remove(id)
	}
}

func GivesUp(_ http.ResponseWriter, r *http.Request) {
	id, denied, done := r.PathValue("id"), false, make(chan struct{})
	go func() {
		denied = !owns(r, id)
		close(done)
	}()
	select {
	case <-done:
	case <-time.After(time.Second):
	}
	if !denied {
		remove(id) // want "unchecked-id.*error"
	}
}

func RefusesWhenLate(_ http.ResponseWriter, r *http.Request) {
	id, denied, done := r.PathValue("id"), false, make(chan struct{})
	go func() {
		denied = !owns(r, id)
		close(done)
	}()
	select {
	case <-time.After(time.Second):
		return
	case <-done:
	}
	if !denied {
		remove(id)
	}
}

func ForgetsGroup(_ http.ResponseWriter, r *http.Request) {
	id, denied := r.PathValue("id"), false
	var g errgroup.Group
	g.Go(func() error {
		denied = !owns(r, id)
		return nil
	})
	if !denied {
		remove(id) // want "unchecked-id.*error"
	}
}

func WaitsForErrors(w http.ResponseWriter, r *http.Request) {
	id, text := r.PathValue("id"), ""
	var g errgroup.Group
	g.Go(func() error {
		if !owns(r, id) {
			return http.ErrAbortHandler
		}
		return nil
	})
	g.Go(func() error {
		text = label(id)
		return nil
	})
	if g.Wait() == nil {
		fmt.Fprint(w, text)
	}
}

func WaitsForEach(_ http.ResponseWriter, r *http.Request) {
	var wg sync.WaitGroup
	var mu sync.Mutex
	var own []string
	for _, id := range r.Form["id"] {
		wg.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			if owns(r, id) {
				own = append(own, id)
			}
		})
	}
	wg.Wait()
	for _, id := range own {
		remove(id)
	}
}

// checkBoth waits as it returns.
func checkBoth(r *http.Request, a, b string) (denied bool) {
	var wg sync.WaitGroup
	defer wg.Wait()
	for _, id := range []string{a, b} {
		wg.Go(func() {
			if !owns(r, id) {
				denied = true
			}
		})
	}
	return
}

func WaitsOnReturn(_ http.ResponseWriter, r *http.Request) {
	if a, b := r.PathValue("a"), r.PathValue("b"); !checkBoth(r, a, b) {
		remove(a)
		remove(b)
	}
}

func SharesVerdict(_ http.ResponseWriter, r *http.Request) {
	var wg sync.WaitGroup
	var mu sync.Mutex
	var first error
	check := func(id string) {
		own := owns(r, id)
		mu.Lock()
		defer mu.Unlock()
		if first == nil && !own {
			first = http.ErrAbortHandler
		}
	}
	wg.Go(func() { check(r.PathValue("a")) })
	wg.Go(func() { check(r.PathValue("b")) })
	if wg.Wait(); first == nil {
		remove(r.PathValue("a"))
		remove(r.PathValue("b"))
	}
}

func Accumulates(_ http.ResponseWriter, r *http.Request) {
	var wg sync.WaitGroup
	var mu sync.Mutex
	denied := false
	check := func(id string) {
		mu.Lock()
		defer mu.Unlock()
		denied = denied || !owns(r, id)
	}
	wg.Go(func() { check(r.PathValue("a")) })
	wg.Go(func() { check(r.PathValue("b")) })
	if wg.Wait(); !denied {
		remove(r.PathValue("a"))
		remove(r.PathValue("b"))
	}
}
