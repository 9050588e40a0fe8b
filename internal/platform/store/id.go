package store

import (
	"crypto/rand"
	"database/sql/driver"
	"encoding/base32"
	"encoding/binary"
	"fmt"
	"time"
)

var idEncoding = base32.NewEncoding("0123456789abcdefghjkmnpqrstvwxyz").WithPadding(base32.NoPadding)

// NewID returns an id such as "run_0rqj…". Ids with one prefix sort by their
// time, which keeps indexes compact, and end in 64 random bits.
func NewID(prefix string, at time.Time) string {
	var random [8]byte
	rand.Read(random[:])
	return formatID(prefix, at, random)
}

// FirstID returns the least id that NewID can return for a time.
func FirstID(prefix string, at time.Time) string { return formatID(prefix, at, [8]byte{}) }

func formatID(prefix string, at time.Time, random [8]byte) string {
	var raw [16]byte
	binary.BigEndian.PutUint64(raw[:], uint64(min(max(at.UnixMicro(), 0), 1<<56-1)))
	copy(raw[8:], random[:])
	return prefix + "_" + idEncoding.EncodeToString(raw[1:])
}

// Time is an instant, stored as microseconds since 1970 and shown as RFC 3339.
// Zero means never, and is shown as null.
type Time int64

// At converts a time.
func At(t time.Time) Time { return Time(t.UnixMicro()) }

// Time converts back.
func (t Time) Time() time.Time { return time.UnixMicro(int64(t)).UTC() }

// Value implements driver.Valuer.
func (t Time) Value() (driver.Value, error) { return int64(t), nil }

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	if t == 0 {
		return []byte("null"), nil
	}
	return t.Time().MarshalJSON()
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *Time) UnmarshalJSON(data []byte) error {
	var parsed time.Time
	if err := parsed.UnmarshalJSON(data); err != nil {
		return fmt.Errorf("read time: %w", err)
	}
	if *t = 0; !parsed.IsZero() {
		*t = At(parsed)
	}
	return nil
}

// JSONType names the type in schemas.
func (Time) JSONType() string { return "string" }
