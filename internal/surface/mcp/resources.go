package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

func (s *Server) addResources(*sdk.Server) {}

func (s *Server) recentResources(context.Context) []*sdk.Resource { return []*sdk.Resource{} }
