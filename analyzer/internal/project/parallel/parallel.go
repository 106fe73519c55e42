// Package parallel spreads independent jobs over the machine's cores.
package parallel

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Each calls do on every item, starting them in order, and waits for all.
func Each[T any](items []T, do func(T)) {
	Times(len(items), func(i int) { do(items[i]) })
}

// Times calls do on each number from 0 up to n, starting them in order, and waits for all.
func Times(n int, do func(int)) {
	var jobs errgroup.Group
	jobs.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		jobs.Go(func() error {
			do(i)
			return nil
		})
	}
	_ = jobs.Wait() // no job fails
}
