package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is how much garbage may build up between collections while the live heap is small.
const headroom = 128 << 20

// tuneCollector spares a short run most of its collections, and lets a large one use less than
// twice what it holds. The default would collect a small heap dozens of times.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		retune(struct{}{})
	}
}

func retune(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	// The runtime takes a heap to be at least 4 MB.
	debug.SetGCPercent(max(int(100*headroom/max(live[0].Value.Uint64(), 4<<20)), 40))
	// This runs again after the next collection, which finds the new object unreachable.
	runtime.AddCleanup(new([32]byte), retune, struct{}{})
}
