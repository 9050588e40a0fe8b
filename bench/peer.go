package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

// peer is what peer_backtests.py reports of one library on one workload.
type peer struct {
	Name    string  `json:"peer"`
	Seconds float64 `json:"median_s"`
	PeakMB  float64 `json:"peak_mb"`
	Results results `json:"check"`
}

// timePeer runs a library on a workload. The first time on a machine vectorbt runs
// twice, because filling numba's cache would count in its peak memory.
func (l *lab) timePeer(ctx context.Context, workload, library string) (p peer, err error) {
	cache := filepath.Join(os.TempDir(), "peer-numba-cache")
	once := func() error {
		err := outputJSON(command(ctx, []string{"NUMBA_CACHE_DIR=" + cache}, l.python,
			filepath.Join(l.peers, "peer_backtests.py"), l.data, "--only", workload+"/"+library), &p)
		if err != nil {
			return fmt.Errorf("time %s, which -python must have installed: %w", library, err)
		}
		return nil
	}
	warmed := filepath.Join(cache, "warmed", workload, library)
	if _, err := os.Stat(warmed); err != nil && strings.HasPrefix(library, "vectorbt") {
		log.Printf("warming %s up for %s, once on this machine", library, workload)
		if err := once(); err != nil {
			return p, err
		}
		if err := os.MkdirAll(warmed, 0o700); err != nil {
			return p, err
		}
	}
	err = once()
	return p, err
}
