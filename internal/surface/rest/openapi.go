package rest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"assay/internal/platform/verb"
)

type object = map[string]any

// OpenAPI describes every verb that REST serves, in OpenAPI 3.1.
func OpenAPI(verbs []*verb.Verb, version string) ([]byte, error) {
	paths := map[string]object{"/v1/runs/{id}/events": {"get": runEvents}}
	for _, v := range verbs {
		if !v.ByLink {
			paths[v.Path()] = object{"post": operation(v, v.Name, http.MethodPost, v.Path(), "200")}
		}
	}
	for path, byMethod := range routes(verbs) {
		paths[path] = object{}
		for method, v := range byMethod {
			status := "200"
			if method == http.MethodPost {
				status = "201"
			}
			paths[path][strings.ToLower(method)] = operation(v, v.Name+"_route", method, path, status)
		}
	}
	return json.Marshal(object{
		"openapi":  "3.1.0",
		"info":     object{"title": "Assay", "version": version, "license": object{"name": "Apache-2.0", "identifier": "Apache-2.0"}},
		"security": []object{{"key": []string{}}, {"bearer": []string{}}},
		"paths":    paths,
		"components": object{
			"securitySchemes": object{
				"key":    object{"type": "apiKey", "in": "header", "name": "X-API-Key"},
				"bearer": object{"type": "http", "scheme": "bearer"},
			},
			"responses": object{"Refusal": object{"description": "A refusal.", "content": asJSON(refusalSchema)}},
		},
	})
}

var (
	text          = object{"type": "string"}
	refusal       = object{"$ref": "#/components/responses/Refusal"}
	refusalSchema = object{"type": "object", "required": []string{"detail"}, "properties": object{"detail": object{"oneOf": []object{text, {
		"type": "object", "required": []string{"type", "message"},
		"properties": object{"type": text, "message": text, "field": text, "faults": object{"type": "array", "items": object{
			"type": "object", "properties": object{"field": text, "column": object{"type": "integer"}, "message": text, "suggestion": text},
		}}},
	}}}}}
	runEvents = object{
		"operationId": "stream_run_events",
		"summary":     "Stream a run's events",
		"parameters": []object{
			{"name": "id", "in": "path", "required": true, "schema": text},
			{"name": "Last-Event-ID", "in": "header", "schema": text},
			{"name": "workspace_id", "in": "query", "schema": text},
		},
		"responses": object{
			"200":     object{"description": "The events of subscribe_run, until the run ends.", "content": object{"text/event-stream": object{"schema": text}}},
			"204":     object{"description": "The run has ended and no event is left."},
			"default": refusal,
		},
	}
)

func asJSON(schema any) object { return object{"application/json": object{"schema": schema}} }

func operation(v *verb.Verb, id, method, path, status string) object {
	op := object{
		"operationId": id, "summary": v.Title, "description": v.Summary, "x-permission": v.Permission,
		"responses": object{status: object{"description": "The verb's reply.", "content": asJSON(v.OutputSchema())}, "default": refusal},
	}
	if v.Tier != "" {
		op["tags"] = []verb.Tier{v.Tier}
	}
	input := v.InputSchema()
	inURL := input.PropertyOrder
	if method == http.MethodPost {
		content := asJSON(input)
		if path != v.Path() && v.Takes("upload_id") {
			content["application/octet-stream"], content["multipart/form-data"] = object{}, object{}
		}
		op["requestBody"], inURL = object{"required": len(input.Required) > 0, "content": content}, pathParameters(path)
	}
	parameters := []object{}
	for _, name := range inURL {
		in := "query"
		if slices.Contains(pathParameters(path), name) {
			in = "path"
		}
		parameters = append(parameters, object{"name": name, "in": in, "required": in == "path" || slices.Contains(input.Required, name), "schema": input.Properties[name]})
	}
	op["parameters"] = parameters
	return op
}
