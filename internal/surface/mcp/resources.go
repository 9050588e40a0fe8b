package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"assay/internal/platform/fault"
	"assay/internal/platform/run"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest/bundle"
)

const (
	runsPrefix = "assay://runs/"
	// listedRuns is how many of the newest backtests have their files listed. The template reaches any.
	listedRuns = 5
	// maxResourceBytes bounds a file read as a resource, which travels in one message.
	maxResourceBytes = 4 << 20
)

var mediaTypes = map[string]string{".json": "application/json", ".csv": "text/csv", ".html": "text/html"}

// addResources serves bundles' files. Each read goes through get_artifact, so it is judged and audited as that is.
func (s *Server) addResources(server *sdk.Server) {
	server.AddResourceTemplate(&sdk.ResourceTemplate{
		Name: "artifact", Title: "A file of a backtest's bundle", URITemplate: runsPrefix + "{run_id}/{name}",
		Description: "name is one of " + strings.Join(bundle.Names, ", ") + ".",
	}, s.readResource)
}

// ask calls a verb on behalf of a resource request. Resources are offered only where get_artifact is.
func (s *Server) ask(ctx context.Context, name string, arguments map[string]any, out any) error {
	p := peerOf(ctx)
	artifact, err := s.dispatcher.Find("get_artifact")
	if err != nil {
		return err
	}
	if !s.onMenu(p, artifact) {
		return s.offMenu(artifact)
	}
	v, err := s.dispatcher.Find(name)
	if err != nil {
		return err
	}
	encoded, err := verb.Marshal(arguments)
	if err != nil {
		return err
	}
	reply := s.call(ctx, p, v, encoded, nil)
	if reply.Refusal != nil {
		return reply.Refusal
	}
	return json.Unmarshal(reply.Body, out)
}

func (s *Server) recentResources(ctx context.Context) []*sdk.Resource {
	var recent struct{ Runs []run.Summary }
	// A caller who may not list runs has none to see.
	_ = s.ask(ctx, "list_runs", map[string]any{"kind": "backtest", "state": run.Succeeded, "limit": listedRuns}, &recent)
	resources := []*sdk.Resource{}
	for _, r := range recent.Runs {
		for _, name := range bundle.Names {
			resources = append(resources, &sdk.Resource{
				URI: runsPrefix + r.ID + "/" + name, Name: r.ID + "/" + name, MIMEType: mediaTypes[path.Ext(name)],
				Title: fmt.Sprintf("%s of %s, %s", name, r.Subject, r.CreatedAt.Time().Format("2006-01-02 15:04Z")),
			})
		}
	}
	return resources
}

func (s *Server) readResource(ctx context.Context, req *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
	uri := req.Params.URI
	runID, name, _ := strings.Cut(strings.TrimPrefix(uri, runsPrefix), "/")
	if !slices.Contains(bundle.Names, name) {
		return nil, sdk.ResourceNotFoundError(uri)
	}
	var text strings.Builder
	for cursor := new(""); cursor != nil; {
		var page struct {
			Content    string
			NextCursor *string `json:"next_cursor"`
		}
		if err := s.ask(ctx, "get_artifact", map[string]any{"run_id": runID, "name": name, "limit": 10_000, "cursor": *cursor}, &page); err != nil {
			if refusal := fault.From(err); refusal.Status != 404 {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: refusal.Message}
			}
			return nil, sdk.ResourceNotFoundError(uri)
		}
		if text.WriteString(page.Content); text.Len() > maxResourceBytes {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams,
				Message: fmt.Sprintf("%s is over %d MiB; get_artifact pages through it and links to the zip.", name, maxResourceBytes>>20)}
		}
		cursor = page.NextCursor
	}
	return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: uri, MIMEType: mediaTypes[path.Ext(name)], Text: text.String()}}}, nil
}
