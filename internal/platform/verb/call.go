package verb

import (
	"context"
	"io"
	"slices"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
)

// Surface is the way a call arrived.
type Surface string

// The surfaces.
const (
	MCP  Surface = "mcp"
	REST Surface = "rest"
	CLI  Surface = "cli"
	// Console calls are made by pages, for the person who is signed in.
	Console Surface = "console"
	// OAuth is the endpoints at which clients register and get tokens.
	OAuth Surface = "oauth"
)

// Transport is what a surface adds to a call besides its arguments.
type Transport struct {
	Surface Surface
	// Local is true over stdio and from the command line, where the caller shares this machine.
	Local bool
	// Attended is true when the process ends with the call, which must then work its own run to the end.
	Attended bool
	// Files are attached by the command line.
	Files []File
	// NextFile returns an upload's files as they arrive, then io.EOF. Read each before asking for the next.
	NextFile func() (name string, content io.Reader, err error)
	// Origin returns the scheme and host at which the caller can follow a link.
	Origin func() (string, error)
	// OnProgress, if set, passes progress on to the caller. Use Call.Progress.
	OnProgress func(done, total int64, message string)
}

// File is a file that a call brings with it.
type File struct {
	// Name has no folder in it, and may be empty.
	Name string
	// Size is -1 where it is not known before reading.
	Size int64
	Open func() (io.ReadCloser, error)
}

// Download is a file that a verb reached by a link sends in place of JSON.
type Download struct {
	Name, ContentType string
	Write             func(w io.Writer) error
}

// Call is one call of a verb, already authorised, in a resolved workspace.
type Call struct {
	Transport
	Caller *access.Caller
	// Org and Workspace scope every query. Workspace is an id.
	Org, Workspace string
	// Session is the id of the session in force, if any.
	Session string
	// AsOf is the last day whose history the caller may see, or empty. It is the
	// earlier of the session's as_of and the day before the workspace's holdout.
	AsOf Day
	// Keyed is true for a call that came with an idempotency key.
	Keyed bool
	// Now is when the call arrived.
	Now time.Time

	// Recorded, if set, is what the audit trail keeps in place of the reply.
	Recorded any
	// Quotes lists the documents that the call's arguments or reply draw on. Its
	// stored copies are erased with any of them. Use Quote.
	Quotes []string
	// Download is set by a verb that answers with a file.
	Download *Download

	// Committer and Completer are the dispatcher's. Handlers use Commit and CommitLast.
	Completer func(ctx context.Context, write func(tx *store.Tx) (out any, last bool, err error)) error
	Committer func(ctx context.Context, early bool, write func(tx *store.Tx) (any, error)) error
}

// ErrCodeRequired refuses a call that came without a fresh TOTP code.
var ErrCodeRequired = fault.Forbidden("code_required", "This takes a fresh code from your authenticator app.").At("code")

// RequireCode refuses a call that brought no fresh TOTP code. The operator
// passes, since the command line has asked for one itself where there is an admin.
func (c *Call) RequireCode() error {
	if c.Caller.FreshCode || c.Caller.Operator {
		return nil
	}
	return ErrCodeRequired
}

// Progress tells a caller who asked how far the work has come. It is safe for concurrent use.
func (c *Call) Progress(done, total int64, message string) {
	if c.OnProgress != nil {
		c.OnProgress(done, total, message)
	}
}

// Quoter is an input that may hold a document's own text. Its event is then
// erased with that document, even if the call is refused before its handler.
type Quoter interface {
	Quotes(workspace string) []string
}

// Quote declares that the call draws on a document.
func (c *Call) Quote(documentID string) {
	if !slices.Contains(c.Quotes, documentID) {
		c.Quotes = append(c.Quotes, documentID)
	}
}

// Commit runs a call's one write. The audit event and the idempotency record
// join the same transaction, and what write returns is the call's reply, so
// the handler returns Commit's results as they are. Compute before calling it.
func Commit[Out any](ctx context.Context, call *Call, write func(tx *store.Tx) (Out, error)) (Out, error) {
	return commit(ctx, call, false, write)
}

// CommitEarly is Commit for a call that goes on to wait for work it has
// recorded. What write returns stands as the reply only if the process dies;
// otherwise the event is completed with what the handler returns.
func CommitEarly[Out any](ctx context.Context, call *Call, write func(tx *store.Tx) (Out, error)) (Out, error) {
	return commit(ctx, call, true, write)
}

// CommitLast runs a later write of a call that has used CommitEarly. If write says that it is
// the last, its transaction also completes the event, and what it returns is the reply.
func CommitLast[Out any](ctx context.Context, call *Call, write func(tx *store.Tx) (out Out, last bool, err error)) error {
	return call.Completer(ctx, func(tx *store.Tx) (any, bool, error) { return write(tx) })
}

func commit[Out any](ctx context.Context, call *Call, early bool, write func(tx *store.Tx) (Out, error)) (out Out, err error) {
	err = call.Committer(ctx, early, func(tx *store.Tx) (any, error) {
		out, err = write(tx)
		return out, err
	})
	return out, err
}
