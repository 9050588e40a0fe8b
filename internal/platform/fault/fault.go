// Package fault holds the refusals that callers see: a status, a stable type,
// and a message that names the cause and the way forward.
//
// Any other error is a bug or an outage. Its text is logged and never shown.
package fault

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"
)

// Error is a refusal that is safe to show to the caller.
type Error struct {
	// Status is the HTTP status, which every surface reports.
	Status int
	// Type is the stable code that programs branch on.
	Type string
	// Message names the cause and the way forward.
	Message string
	// Field is the argument at fault, as a dotted path, if there is one.
	Field string
	// Faults lists every problem of a malformed request.
	Faults List
	// Extra holds further members of the detail object.
	Extra map[string]any
	// RetryAfter is how long to wait before trying again, if waiting helps.
	RetryAfter time.Duration

	plain bool
	cause error
}

// New returns a refusal with any status.
func New(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Type: code, Message: fmt.Sprintf(format, args...)}
}

// Plain returns a refusal whose detail is its bare message and not an object.
// Programs match these few texts to the letter.
func Plain(status int, code, format string, args ...any) *Error {
	e := New(status, code, format, args...)
	e.plain = true
	return e
}

// Invalid refuses a request that is malformed or cannot be served as given.
func Invalid(code, format string, args ...any) *Error { return New(422, code, format, args...) }

// Forbidden refuses a caller who may not do what was asked.
func Forbidden(code, format string, args ...any) *Error { return New(403, code, format, args...) }

// NotFound reports that something does not exist, or is not the caller's.
func NotFound(format string, args ...any) *Error { return New(404, "not_found", format, args...) }

// Conflict refuses a request that contradicts what is stored.
func Conflict(code, format string, args ...any) *Error { return New(409, code, format, args...) }

// TooLarge refuses input past a stated limit.
func TooLarge(code, format string, args ...any) *Error { return New(413, code, format, args...) }

// Unavailable reports that something needed is down and nothing was written.
func Unavailable(code, format string, args ...any) *Error { return New(503, code, format, args...) }

func (e *Error) Error() string { return e.Message }

// Unwrap returns the private cause.
func (e *Error) Unwrap() error { return e.cause }

// At returns a copy that names the argument at fault.
func (e *Error) At(field string) *Error {
	c := *e
	c.Field = field
	return &c
}

// With returns a copy whose detail has one more member.
func (e *Error) With(key string, value any) *Error {
	c := *e
	c.Extra = map[string]any{key: value}
	for k, v := range e.Extra {
		if k != key {
			c.Extra[k] = v
		}
	}
	return &c
}

// Because returns a copy that carries a cause for the log.
func (e *Error) Because(cause error) *Error {
	c := *e
	c.cause = cause
	return &c
}

// Detail returns the value of "detail" in a refusal's body.
func (e *Error) Detail() any {
	if e.plain {
		return e.Message
	}
	detail := map[string]any{"type": e.Type, "message": e.Message}
	if e.Field != "" {
		detail["field"] = e.Field
	}
	if len(e.Faults) > 0 {
		detail["faults"] = e.Faults
	}
	maps.Copy(detail, e.Extra)
	return detail
}

// From returns the refusal inside err. An error without one becomes a 500 that
// hides its cause.
func From(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return Unavailable("interrupted", "The call was cancelled or ran out of time; try again.").Because(err)
	}
	return New(500, "internal_error", "Assay failed unexpectedly; the server's log has the cause.").Because(err)
}

// Code returns the type of the refusal inside err, or "" for nil.
func Code(err error) string {
	if err == nil {
		return ""
	}
	return From(err).Type
}

// HidesFailure reports whether the refusal is the server's fault, for a cause that the caller is not told.
func (e *Error) HidesFailure() bool { return e.Status >= 500 && e.cause != nil }

// Cause returns what the log should say of an error: a refusal's private cause, or else the error.
func Cause(err error) string {
	if e, ok := errors.AsType[*Error](err); ok && e.cause != nil {
		return e.cause.Error()
	}
	return err.Error()
}

// FromDetail reads back a refusal from its status and the JSON of its detail.
func FromDetail(status int, detail []byte) *Error {
	e := &Error{Status: status}
	if json.Unmarshal(detail, &e.Message) == nil {
		e.plain = true
	} else if json.Unmarshal(detail, e) != nil || json.Unmarshal(detail, &e.Extra) != nil {
		e.Message = string(detail)
	}
	e.Status = status
	return e
}
