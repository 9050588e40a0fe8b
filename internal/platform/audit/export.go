package audit

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
)

// exported is a line of an export.
type exported struct {
	Org string `json:"org"`
	Detail
}

// Export writes the sealed events of one organisation, or of all if org is
// empty, as JSON lines, oldest first. The last line is {"checkpoint": …}.
func (l *Log) Export(ctx context.Context, w io.Writer, org string, bodies bool) error {
	head, err := l.Head(ctx)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	var failed error
	err = l.each(ctx, `arguments, result`, `WHERE seq <= (SELECT through_seq FROM audit_seals WHERE number = $1) AND $2 IN ('', org) ORDER BY seq`,
		[]any{head.Seal, org}, withBodies, func(e *Event) bool {
			line := exported{Org: e.Org, Detail: e.detail()}
			if !bodies {
				line.Arguments, line.Result = nil, nil
			}
			failed = encoder.Encode(line)
			return failed == nil
		})
	if err := cmp.Or(err, failed); err != nil {
		return err
	}
	return cmp.Or(encoder.Encode(map[string]Checkpoint{"checkpoint": head}), out.Flush())
}

// ReadCheckpoint returns the checkpoint that ends an export, or nil if it has none.
func ReadCheckpoint(r io.Reader) (*Checkpoint, error) {
	var last struct{ Checkpoint *Checkpoint }
	for decoder := json.NewDecoder(r); decoder.More(); {
		if err := decoder.Decode(&last); err != nil {
			return nil, err
		}
	}
	return last.Checkpoint, nil
}
