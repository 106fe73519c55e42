// Package parallel spreads independent jobs over the machine's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls do on every item, starting them in order, and waits for all.
func Each[T any](items []T, do func(T)) {
	Times(len(items), func(i int) { do(items[i]) })
}

// Times calls do on each number from 0 up to n, starting them in order, and waits for all.
func Times(n int, do func(int)) {
	var (
		next    atomic.Int64
		workers sync.WaitGroup
	)
	for range min(runtime.GOMAXPROCS(0), n) {
		workers.Go(func() {
			for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
				do(i - 1)
			}
		})
	}
	workers.Wait()
}
