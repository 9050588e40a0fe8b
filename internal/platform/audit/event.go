// Package audit records every call durably, shows the record to those who may
// read it, and seals it into a signed chain.
package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"strconv"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// Event is one call.
type Event struct {
	Seq         int64      `json:"-"`
	ID          string     `json:"id"`
	Org         string     `json:"-"`
	At          store.Time `json:"at"`
	Verb        string     `json:"verb"`
	Path        string     `json:"path"`
	Surface     string     `json:"surface"`
	StatusCode  int        `json:"status_code"`
	Duration    Micros     `json:"duration_ms" db:"duration_us"`
	RequestID   string     `json:"request_id"`
	SessionID   Optional   `json:"session_id"`
	WorkspaceID Optional   `json:"workspace_id"`
	CallerKeyID Optional   `json:"caller_key_id"`
	Principals  string     `json:"principals,omitempty"`
	Repeats     int64      `json:"count,omitempty" doc:"Present where one event counts a flood of refusals at the door."`
	// OpenUntil is set while the call waits for work it has committed.
	OpenUntil store.Time `json:"-"`

	// Quotes lists the documents that the bodies draw on.
	Quotes []string `json:"-" db:"-"`

	BodyHash  []byte `json:"-"`
	Arguments []byte `json:"-"`
	Result    []byte `json:"-"`
}

// NewEvent starts the event of a call that arrived at a time.
func NewEvent(at time.Time) *Event { return &Event{ID: store.NewID("evt", at), At: store.At(at)} }

// Micros is a duration, stored in microseconds and shown in milliseconds.
type Micros int64

// MarshalJSON implements json.Marshaler.
func (m Micros) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(m)/1000, 'f', -1, 64), nil
}

// JSONType names the type in schemas.
func (Micros) JSONType() string { return "number" }

// Optional is an id that is shown as null when there is none.
type Optional string

// MarshalJSON implements json.Marshaler.
func (o Optional) MarshalJSON() ([]byte, error) {
	if o == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(o))
}

// JSONType names the type in schemas.
func (Optional) JSONType() string { return "string" }

// SetArguments keeps a call's arguments, with secrets removed. Arguments that
// are not JSON are kept as a JSON string.
func (e *Event) SetArguments(raw []byte) {
	switch raw = bytes.TrimSpace(raw); {
	case len(raw) == 0:
		raw = []byte("{}")
	case !json.Valid(raw):
		raw, _ = verb.Marshal(string(raw)) // A string always encodes.
	}
	e.Arguments = access.WithoutKeys(withoutSecretMembers(raw))
}

// SetResult keeps a call's reply, without keys or links.
func (e *Event) SetResult(status int, body []byte) {
	e.StatusCode, e.Result = status, access.WithoutKeys(body)
	e.BodyHash = hashBodies(e.Arguments, e.Result)
}

func hashBodies(arguments, result []byte) []byte {
	sum := sha256.New()
	sum.Write(binary.BigEndian.AppendUint64(nil, uint64(len(arguments))))
	sum.Write(arguments)
	sum.Write(result)
	return sum.Sum(nil)
}
