package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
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

type object = map[string]any

// printJSON prints what call returned as the verb's own JSON, a refusal too, and returns the command's error.
func (p *program) printJSON(reply dispatch.Reply, err error) error {
	if reply.Body == nil {
		return err
	}
	if _, err := fmt.Fprintf(p.out, "%s\n", reply.Wrapped()); err != nil || reply.Refusal == nil {
		return err
	}
	return errReported
}

// shown prints a call's JSON if that was asked for, and otherwise decodes its reply and prints that for a person.
func shown[Out any](p *program, asJSON bool, reply dispatch.Reply, err error, show func(Out) error) error {
	if asJSON {
		return p.printJSON(reply, err)
	}
	var out Out
	if err == nil {
		err = json.Unmarshal(reply.Body, &out)
	}
	if err != nil {
		return err
	}
	return show(out)
}

// explain prints an error for a person, with each fault on a line of its own.
func (p *program) explain(err error) {
	refusal, ok := errors.AsType[*fault.Error](err)
	if !ok || len(refusal.Faults) < 2 {
		fmt.Fprintln(p.err, "assay:", printable(err.Error()))
		return
	}
	fmt.Fprintf(p.err, "assay: %d faults:\n", len(refusal.Faults))
	for _, item := range refusal.Faults {
		fmt.Fprintln(p.err, "  "+printable(item.String()))
	}
	if total, ok := refusal.Extra["faults_total"]; ok {
		fmt.Fprintf(p.err, "These are the first of %v; the dataset %v has them all.\n", total, refusal.Extra["dataset_id"])
	}
}

// printable keeps text from files and agents from steering the terminal, or reordering what it shows.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' || r >= 0x7f && r <= 0x9f || unicode.Is(unicode.Bidi_Control, r) {
			return '?'
		}
		return r
	}, text)
}
