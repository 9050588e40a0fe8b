package app

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// heapRoom is how much may be allocated between collections while little is in use. Go's own
// 4 MiB has a busy server collect dozens of times a second, for a tenth of its time.
const heapRoom = 40 << 20

// largeHeap is the size past which memory is dearer than the time spent collecting.
const largeHeap = 384 << 20

// paceCollector gives a small heap that room, a usual one Go's doubling, and a large one half as much.
// It sets the pace again after each collection.
func paceCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(collectorPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

func collectorPercent(live uint64) int {
	const goMinimum = 4 << 20 // Go scales this by the percentage too.
	if live > largeHeap {
		return 50
	}
	return int(max(100, 100*heapRoom/max(live, goMinimum)))
}
