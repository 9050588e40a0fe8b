package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

// agent is the official MCP client, connected by a pipe to what `assay mcp` serves.
type agent struct {
	client    *sdk.ClientSession
	served    chan struct{}
	sessionID string
}

func (p *program) startAgent(ctx context.Context) (*agent, error) {
	if p.Remote == nil {
		if _, err := p.open(ctx); err != nil {
			return nil, err
		}
	}
	fromClient, toServer := io.Pipe()
	fromServer, toClient := io.Pipe()
	a := &agent{served: make(chan struct{})}
	go func() {
		defer close(a.served)
		err := p.serveStdio(ctx, fmt.Sprint(verb.Research, ",", verb.Documents, ",", verb.Trading, ",", verb.Orders), fromClient, toClient)
		fromClient.CloseWithError(err)
		toClient.CloseWithError(err)
	}()
	var err error
	client := sdk.NewClient(&sdk.Implementation{Name: "assay-demo", Version: p.Version}, nil)
	if a.client, err = client.Connect(ctx, &sdk.IOTransport{Reader: fromServer, Writer: toServer}, nil); err != nil {
		return nil, fmt.Errorf("connect: %w", err)
	}
	return a, nil
}

func (a *agent) close() {
	_ = a.client.Close() // Closing a pipe cannot fail in a way that matters.
	<-a.served
}

// call calls a tool in the agent's session. A refusal comes back as the error.
func (a *agent) call(ctx context.Context, tool string, arguments object, out any) error {
	if a.sessionID != "" {
		arguments["session_id"] = a.sessionID
	}
	result, err := a.client.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return err
	}
	var text string
	for _, content := range result.Content {
		if part, ok := content.(*sdk.TextContent); ok {
			text += part.Text
		}
	}
	if !result.IsError {
		return json.Unmarshal([]byte(text), out)
	}
	var refusal struct{ Detail json.RawMessage }
	if _, body, _ := strings.Cut(text, ": "); json.Unmarshal([]byte(body), &refusal) != nil {
		return errors.New(text)
	}
	return fault.FromDetail(http.StatusUnprocessableEntity, refusal.Detail)
}
