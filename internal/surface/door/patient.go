package door

import (
	"errors"
	"io"
	"net/http"
	"time"
)

// chunkBytes is the least that a client must take within Patience.
const chunkBytes = 256 << 10

// PatientWriter is a response that gives up on a client who stops reading,
// however long the response as a whole takes.
type PatientWriter struct{ http.ResponseWriter }

// Write implements io.Writer.
func (w PatientWriter) Write(p []byte) (written int, err error) {
	control := http.NewResponseController(w.ResponseWriter)
	for err == nil && written < len(p) {
		_ = control.SetWriteDeadline(time.Now().Add(Patience)) // It fails only on a closed connection, as the write then will.
		var n int
		n, err = w.ResponseWriter.Write(p[written:min(len(p), written+chunkBytes)])
		written += n
	}
	return written, err
}

// Flush implements http.Flusher.
func (w PatientWriter) Flush() {
	_ = http.NewResponseController(w.ResponseWriter).Flush() // The next write reports a client that has gone.
}

// Unwrap lets http.ResponseController reach the connection.
func (w PatientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// PatientBody is a request's body, of any size, that gives up on a client who stops sending.
type PatientBody struct {
	io.ReadCloser
	W http.ResponseWriter
}

// Read implements io.Reader.
func (b PatientBody) Read(p []byte) (int, error) {
	control := http.NewResponseController(b.W)
	_ = control.SetReadDeadline(time.Now().Add(Patience)) // It fails only on a closed connection, as the read then will.
	n, err := b.ReadCloser.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, BrokenBody(err)
	}
	_ = control.SetReadDeadline(time.Time{})
	return n, err
}
