package app

import "testing"

func TestASmallHeapGetsMoreRoomThanGoGivesAndALargeOneLess(t *testing.T) {
	for liveMiB, want := range map[uint64]int{0: 400, 4: 400, 8: 200, 16: 100, 384: 100, 4096: 50} {
		if got := collectorPercent(liveMiB << 20); got != want {
			t.Errorf("with %d MiB in use: %d%%, want %d%%", liveMiB, got, want)
		}
	}
}
