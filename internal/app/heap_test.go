package app

import "testing"

func TestOnlyASmallHeapGetsMoreRoomThanGoGives(t *testing.T) {
	for liveMiB, want := range map[uint64]int{0: 400, 4: 400, 8: 200, 16: 100, 4096: 100} {
		if got := collectorPercent(liveMiB << 20); got != want {
			t.Errorf("with %d MiB in use: %d%%, want %d%%", liveMiB, got, want)
		}
	}
}
