package app

import "testing"

func TestASmallHeapGetsMoreRoomThanGoGivesAndALargeOneLess(t *testing.T) {
	for liveMiB, want := range map[uint64]int{0: 1000, 4: 1000, 20: 200, 40: 100, 384: 100, 4096: 50} {
		if got := collectorPercent(liveMiB << 20); got != want {
			t.Errorf("with %d MiB in use: %d%%, want %d%%", liveMiB, got, want)
		}
	}
}
