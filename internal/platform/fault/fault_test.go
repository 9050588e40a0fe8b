package fault

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestAnUnknownErrorKeepsItsCausePrivate(t *testing.T) {
	refusal := From(errors.New("password=hunter2"))
	detail, _ := json.Marshal(refusal.Detail())
	if refusal.Status != 500 || strings.Contains(string(detail), "hunter2") || Cause(refusal) != "password=hunter2" {
		t.Errorf("%d %s", refusal.Status, detail)
	}
	if Code(fmt.Errorf("wrapped: %w", NotFound("x"))) != "not_found" || From(context.Canceled).Status != 503 || Code(nil) != "" {
		t.Error("a wrapped or cancelled error lost its meaning")
	}
}

func TestADetailReadsBack(t *testing.T) {
	var list List
	list.Add("a", "Bad.", "Fix it.")
	list.Add("b", "Worse.", "")
	detail, _ := json.Marshal(From(list.Err("invalid")).With("total", 2).Detail())
	got := FromDetail(422, detail)
	if got.Type != "invalid" || got.Field != "a" || len(got.Faults) != 2 || got.Extra["total"] != 2.0 || !strings.Contains(got.Message, "a: Bad. Fix it.") {
		t.Errorf("%+v", got)
	}
	if plain := FromDetail(403, []byte(`"No."`)); plain.Detail() != "No." {
		t.Errorf("%+v", plain)
	}
}

func TestNearest(t *testing.T) {
	known := []string{"symbol", "start", "end", "stop_loss", "cash", "cost_bps"}
	for word, want := range map[string]string{"Symbol": "symbol", "symbols": "symbol", "start_date": "start", "stoploss": "stop_loss", "cost": "cost_bps", "zzzzzz": "", "x": ""} {
		if got := Nearest(word, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}
