package mcp_test

import (
	"net/http"
	"strings"
	"testing"

	"assay/internal/apptest"
)

func TestARejectedMessageGetsAJSONRPCError(t *testing.T) {
	c := apptest.New(t).As(t, "acme")
	for _, test := range []struct {
		method string
		status int
		want   string
	}{
		{"tasks/unheard_of", http.StatusOK, `{"jsonrpc":"2.0","id":7,"error":{"code":-32601,`},
		{"tools/call", http.StatusBadRequest, `{"jsonrpc":"2.0","id":7,"error":{"code":-32600,`},
	} {
		reply := c.Do(t, http.MethodPost, "/mcp", apptest.Args{"jsonrpc": "2.0", "id": 7, "method": test.method})
		if reply.Status != test.status || !strings.HasPrefix(string(reply.Body), test.want) {
			t.Errorf("%s: %d %s", test.method, reply.Status, reply.Body)
		}
	}
}
