package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// headroom is how much garbage may build up between collections, however little is live.
	headroom = 128 << 20
	// ceiling is the size of heap near which collections come more often.
	ceiling = 1400 << 20
)

// tuneCollector spares a short run most of its collections, and keeps a very large one under 2 GiB
// while it can. The default would collect a small heap dozens of times.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		retune(struct{}{})
	}
}

func retune(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	// The runtime takes a heap to be at least 4 MB.
	held := int64(max(live[0].Value.Uint64(), 4<<20))
	garbage := max(headroom, held*2/5, min(held, ceiling-held))
	debug.SetGCPercent(int(100 * garbage / held))
	// This runs again after the next collection, which finds the new object unreachable.
	runtime.AddCleanup(new([32]byte), retune, struct{}{})
}
