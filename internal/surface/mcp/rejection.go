package mcp

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"assay/internal/platform/fault"
	"assay/internal/surface/door"
)

// rejectionCatcher holds back the plain text with which the SDK rejects a
// message. A client takes that for a broken connection, not for an answer.
type rejectionCatcher struct {
	door.PatientWriter
	rejection *bytes.Buffer
}

func (w *rejectionCatcher) WriteHeader(status int) {
	if status == http.StatusBadRequest && strings.HasPrefix(w.Header().Get("Content-Type"), "text/plain") {
		w.rejection = new(bytes.Buffer)
		return
	}
	w.PatientWriter.WriteHeader(status)
}

func (w *rejectionCatcher) Write(p []byte) (int, error) {
	if w.rejection != nil {
		return w.rejection.Write(p)
	}
	return w.PatientWriter.Write(p)
}

// rejectionAsRPC returns the status and the JSON-RPC error that stand for one of the SDK's rejections.
func rejectionAsRPC(rejection string, message *envelope) (status int, body []byte) {
	switch {
	case !message.isCall():
		return http.StatusBadRequest, rpcError(nil, jsonrpc.CodeInvalidRequest, rejection)
	case strings.HasPrefix(rejection, "JSON RPC not handled"):
		return http.StatusOK, rpcError(message.ID, jsonrpc.CodeMethodNotFound, "There is no method "+fault.Quote(message.Method)+".")
	}
	return http.StatusBadRequest, rpcError(message.ID, jsonrpc.CodeInvalidRequest, rejection)
}
