package main

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// listedVerb is a verb as the server describes it.
type listedVerb struct {
	name string
	// tool is its name over MCP, and empty if it is not a tool.
	tool string
	// takes are its arguments, and needs those to fill in: the required ones, and any account.
	takes, needs []string
}

// registry asks a server for its verbs, so that a new one is timed without being listed here.
func (c client) registry(ctx context.Context) (verbs []listedVerb, err error) {
	routes, routesErr := c.send(ctx, http.MethodGet, "/openapi.json", nil)
	menu, menuErr := c.send(ctx, http.MethodPost, "/mcp", rpc("tools/list", object{}))
	tools := texts(gjson.GetBytes(menu.body, "result.tools.#.name"))
	for path, route := range gjson.GetBytes(routes.body, "paths").ForEach {
		name, ok := strings.CutPrefix(path.Str, "/v1/public/")
		if !ok {
			continue
		}
		schema := route.Get("post.requestBody.content.application/json.schema")
		v := listedVerb{name: name, takes: texts(schema.Get("properties.@keys")), needs: texts(schema.Get("required"))}
		if slices.Contains(v.takes, "account_id") {
			v.needs = append(v.needs, "account_id")
		}
		if i := slices.IndexFunc(tools, func(tool string) bool { return tool == name || tool == "doc_"+name }); i >= 0 {
			v.tool = tools[i]
		}
		verbs = append(verbs, v)
	}
	return verbs, errors.Join(routesErr, menuErr)
}

func texts(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.String())
	}
	return all
}
