package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/platform/fault"
	"assay/internal/platform/identity"
)

// connection is what a client must be told. It has a URL, or else a command.
type connection struct {
	url     string
	command string
	args    []string
	env     map[string]string
}

// client knows one MCP client's own format.
type client struct {
	// place tells a person where the set-up goes.
	place string
	// keyNote says how the key reaches the client, over HTTP.
	keyNote string
	setup   func(c connection) string
}

const keyFromEnvironment = "Set ASSAY_API_KEY in the environment that starts the client; `assay keys create` makes a key."

var clients = map[string]client{
	"claude-code": {"Run this in your project:", keyFromEnvironment, claudeCode},
	"claude-desktop": {"Merge this into claude_desktop_config.json (Settings, Developer, Edit Config), then restart Claude:",
		"Replace YOUR_KEY with a key from `assay keys create`. The bridge mcp-remote needs Node.js.", claudeDesktop},
	"cursor": {"Merge this into .cursor/mcp.json, in your project or your home folder:", keyFromEnvironment, cursor},
	"vscode": {"Merge this into .vscode/mcp.json:", "VS Code asks for the key once; `assay keys create` makes one.", vscode},
	"codex":  {"Add this to ~/.codex/config.toml:", keyFromEnvironment, codex},
}

func (p *program) connectCommand() *cobra.Command {
	names := slices.Sorted(maps.Keys(clients))
	var overHTTP bool
	var url, tools string
	cmd := &cobra.Command{
		Use:   "connect CLIENT",
		Short: "Print the set-up that connects an MCP client",
		Long: "Print the set-up for " + strings.Join(names, ", ") + ".\n\n" +
			"By default the client starts `assay mcp` itself, which needs no server and no key.\n" +
			"With --http, --url or ASSAY_URL it connects to a running `assay serve`.",
		Args: cobra.ExactArgs(1), ValidArgs: names,
		RunE: func(_ *cobra.Command, args []string) (err error) {
			chosen, ok := clients[strings.ToLower(args[0])]
			if !ok {
				return fmt.Errorf("there is no client %s. %s", fault.Quote(args[0]), fault.Suggest(args[0], names))
			}
			var c connection
			var note string
			if overHTTP || url != "" || p.Remote != nil {
				origin := strings.TrimSuffix(strings.TrimRight(cmp.Or(url, p.URL), "/"), "/mcp")
				c.url = origin + "/mcp" + strings.ReplaceAll(query("tools", tools, "workspace_id", p.workspace), "%2C", ",")
				note = chosen.keyNote
			} else if c, note, err = p.stdioConnection(tools); err != nil {
				return err
			}
			// Only the set-up goes to standard output, so that it can be piped into a file.
			fmt.Fprintf(p.err, "%s\n\n", chosen.place)
			fmt.Fprintln(p.out, chosen.setup(c))
			if note != "" {
				fmt.Fprintf(p.err, "\n%s\n", note)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&overHTTP, "http", false, "connect to a server over HTTP")
	cmd.Flags().StringVar(&url, "url", "", "the server's origin, if not "+p.URL)
	cmd.Flags().StringVar(&tools, "tools", "", "the tiers and tools to offer this client")
	return cmd
}

func (p *program) stdioConnection(tools string) (c connection, note string, err error) {
	// Desktop clients do not read the shell's PATH or settings, so both are spelt out.
	if c.command, err = os.Executable(); err != nil {
		return c, "", fmt.Errorf("find this program: %w", err)
	}
	if strings.Contains(filepath.ToSlash(c.command), "/go-build") {
		c.command, note = "assay", "This copy was built by `go run` and will not last: install one on PATH with `go install ./cmd/assay`."
	}
	c.args, c.env = []string{"mcp"}, map[string]string{}
	if p.org != identity.LocalOrg {
		c.args = append(c.args, "--org", p.org)
	}
	if p.workspace != "" {
		c.args = append(c.args, "--workspace", p.workspace)
	}
	for name, value := range map[string]string{
		"ASSAY_DATA_DIR": p.Setting("ASSAY_DATA_DIR"), "ASSAY_IMPORT_DIRS": p.Setting("ASSAY_IMPORT_DIRS"),
		"ASSAY_MCP_TOOLS": cmp.Or(tools, p.Setting("ASSAY_MCP_TOOLS")),
	} {
		if value != "" {
			c.env[name] = value
		}
	}
	if p.Setting("ASSAY_DATABASE_URL") != "" || p.Setting("ASSAY_SECRET_KEY") != "" {
		note += "\nASSAY_DATABASE_URL and ASSAY_SECRET_KEY are not printed: give them to the client too, or use --http."
	}
	return c, strings.TrimSpace(note), nil
}

func (c connection) process() object {
	entry := object{"command": c.command, "args": c.args}
	if len(c.env) > 0 {
		entry["env"] = c.env
	}
	return entry
}

func (c connection) typed(keyReference string) object {
	if c.url != "" {
		return object{"type": "http", "url": c.url, "headers": object{"X-API-Key": keyReference}}
	}
	entry := c.process()
	entry["type"] = "stdio"
	return entry
}

// claudeCode leaves ${ASSAY_API_KEY} for the client to expand, so that the project's .mcp.json holds no key.
func claudeCode(c connection) string {
	if c.url != "" {
		return "claude mcp add --scope project --transport http assay " + shellWord(c.url) + " --header 'X-API-Key: ${ASSAY_API_KEY}'"
	}
	words := []string{"claude", "mcp", "add", "--transport", "stdio", "assay"}
	for _, name := range slices.Sorted(maps.Keys(c.env)) {
		words = append(words, "--env", name+"="+c.env[name])
	}
	words = append(append(words, "--", c.command), c.args...)
	for i, word := range words {
		words[i] = shellWord(word)
	}
	return strings.Join(words, " ")
}

func claudeDesktop(c connection) string {
	if c.url != "" {
		// A space after the colon is split into two arguments on Windows.
		args := []string{"-y", "mcp-remote", c.url, "--header", "X-API-Key:${ASSAY_API_KEY}"}
		if strings.HasPrefix(c.url, "http://") {
			args = append(args, "--allow-http")
		}
		c = connection{command: "npx", args: args, env: map[string]string{"ASSAY_API_KEY": "YOUR_KEY"}}
	}
	return indented(object{"mcpServers": object{"assay": c.process()}})
}

func cursor(c connection) string {
	entry := c.typed("${env:ASSAY_API_KEY}")
	if c.url != "" {
		delete(entry, "type")
	}
	return indented(object{"mcpServers": object{"assay": entry}})
}

func vscode(c connection) string {
	config := object{"servers": object{"assay": c.typed("${input:assay-api-key}")}}
	if c.url != "" {
		config["inputs"] = []object{{"type": "promptString", "id": "assay-api-key", "description": "Assay API key", "password": true}}
	}
	return indented(config)
}

// codex writes TOML, whose strings and lists of strings are written as JSON's are.
func codex(c connection) string {
	if c.url != "" {
		return "[mcp_servers.assay]\nurl = " + indented(c.url) + "\nbearer_token_env_var = \"ASSAY_API_KEY\""
	}
	args := make([]string, len(c.args))
	for i, arg := range c.args {
		args[i] = indented(arg)
	}
	text := "[mcp_servers.assay]\ncommand = " + indented(c.command) + "\nargs = [" + strings.Join(args, ", ") + "]"
	if len(c.env) > 0 {
		text += "\n\n[mcp_servers.assay.env]"
	}
	for _, name := range slices.Sorted(maps.Keys(c.env)) {
		text += "\n" + name + " = " + indented(c.env[name])
	}
	return text
}

func indented(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // Maps and lists of strings always encode.
	return strings.TrimSpace(out.String())
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellWord quotes text so that a POSIX shell reads it as one word.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
