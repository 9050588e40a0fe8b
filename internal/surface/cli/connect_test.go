package cli

import (
	"bytes"
	"encoding/json"
	"testing"
)

// Each expected text has the shape that the client documents for its configuration.
func TestSetupsFollowEachClientsFormat(t *testing.T) {
	stdio := connection{command: "/My Apps/assay", args: []string{"mcp"}, env: map[string]string{"ASSAY_DATA_DIR": `/it's "here"`}}
	remote := connection{url: "https://assay.example/mcp?tools=a,b&workspace_id=w"}
	const process = `"args":["mcp"],"command":"/My Apps/assay","env":{"ASSAY_DATA_DIR":"/it's \"here\""}`
	const url = `"https://assay.example/mcp?tools=a,b&workspace_id=w"`
	for name, want := range map[string][2]string{
		"claude-code": {
			`claude mcp add --transport stdio assay --env 'ASSAY_DATA_DIR=/it'\''s "here"' -- '/My Apps/assay' mcp`,
			`claude mcp add --scope project --transport http assay 'https://assay.example/mcp?tools=a,b&workspace_id=w' --header 'X-API-Key: ${ASSAY_API_KEY}'`,
		},
		"claude-desktop": {
			`{"mcpServers":{"assay":{` + process + `}}}`,
			`{"mcpServers":{"assay":{"args":["-y","mcp-remote",` + url + `,"--header","X-API-Key:${ASSAY_API_KEY}"],"command":"npx","env":{"ASSAY_API_KEY":"YOUR_KEY"}}}}`,
		},
		"cursor": {
			`{"mcpServers":{"assay":{` + process + `,"type":"stdio"}}}`,
			`{"mcpServers":{"assay":{"headers":{"X-API-Key":"${env:ASSAY_API_KEY}"},"url":` + url + `}}}`,
		},
		"vscode": {
			`{"servers":{"assay":{` + process + `,"type":"stdio"}}}`,
			`{"inputs":[{"description":"Assay API key","id":"assay-api-key","password":true,"type":"promptString"}],` +
				`"servers":{"assay":{"headers":{"X-API-Key":"${input:assay-api-key}"},"type":"http","url":` + url + `}}}`,
		},
		"codex": {
			"[mcp_servers.assay]\ncommand = \"/My Apps/assay\"\nargs = [\"mcp\"]\n\n[mcp_servers.assay.env]\n" + `ASSAY_DATA_DIR = "/it's \"here\""`,
			"[mcp_servers.assay]\nurl = " + url + "\nbearer_token_env_var = \"ASSAY_API_KEY\"",
		},
	} {
		for i, c := range []connection{stdio, remote} {
			got := clients[name].setup(c)
			if compact := new(bytes.Buffer); json.Compact(compact, []byte(got)) == nil {
				got = compact.String()
			}
			if got != want[i] {
				t.Errorf("%s:\n got %s\nwant %s", name, got, want[i])
			}
		}
	}
}
