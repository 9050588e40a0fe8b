package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// table prints rows in aligned columns.
func (p *program) table(rows [][]string) error {
	w := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
	oneLine := strings.NewReplacer("\t", " ", "\n", " ")
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = oneLine.Replace(printable(cell))
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	return w.Flush()
}

// printValue prints a value as one line of JSON.
func (p *program) printValue(value any) error {
	encoded, err := verb.Marshal(value)
	if err == nil {
		_, err = fmt.Fprintf(p.out, "%s\n", encoded)
	}
	return err
}

func showTime(t store.Time) string {
	if t == 0 {
		return "-"
	}
	return t.Time().Format("2006-01-02 15:04Z")
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// progressBar returns a request's progress function, which is nil unless
// standard error is a terminal, and a function that clears the bar away.
func (p *program) progressBar(label string) (progress func(done, total int64, message string), finish func()) {
	if !isTerminal(p.err) {
		return nil, func() {}
	}
	var mu sync.Mutex
	bar := progressbar.NewOptions64(1, progressbar.OptionSetWriter(p.err), progressbar.OptionSetDescription(label),
		progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	progress = func(done, total int64, _ string) {
		mu.Lock()
		defer mu.Unlock()
		if total > 0 {
			if total != bar.GetMax64() {
				bar.ChangeMax64(total)
			}
			_ = bar.Set64(min(done, total)) // A bar that cannot be drawn is no reason to stop.
		}
	}
	return progress, func() { _ = bar.Clear() }
}
