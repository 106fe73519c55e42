package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// headroom is how much garbage may build up between collections, however little is live.
	headroom = 96 << 20
	// ceiling is the memory that a run stays within, unless that leaves too little room for garbage.
	ceiling = 1850 << 20
)

// tuneCollector spares a short run most of its collections, and keeps a very large one under 2 GiB
// while it can. The default would collect a small heap dozens of times.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		retune(struct{}{})
	}
}

func retune(struct{}) {
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(heap)
	// The runtime takes a heap to be at least 4 MB.
	held := int64(max(heap[0].Value.Uint64(), 4<<20))
	// A run that has allocated much will hold much by its end, so it may as well use some of that room now.
	garbage := max(headroom, held, min(int64(heap[1].Value.Uint64())/4-headroom, held*3/2))
	debug.SetGCPercent(int(100 * garbage / held))
	debug.SetMemoryLimit(max(ceiling, held*7/5))
	// This runs again after the next collection, which finds the new object unreachable.
	runtime.AddCleanup(new([32]byte), retune, struct{}{})
}
