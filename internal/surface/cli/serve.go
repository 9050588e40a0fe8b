package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"

	"github.com/spf13/cobra"

	"assay/internal/platform/identity"
	"assay/internal/surface/mcp"
)

// DefaultAddr is where `assay serve` listens unless told otherwise.
const DefaultAddr = "127.0.0.1:8000"

// Role is the part of the work that a server takes.
type Role string

// The roles.
const (
	All    Role = "all"
	API    Role = "api"
	Worker Role = "worker"
)

func (p *program) serveCommand() *cobra.Command {
	var addr string
	var role Role
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve MCP, REST and the console over HTTP",
		Long: "Serve MCP at /mcp, REST at /v1 and the console, with the workers, until interrupted.\n" +
			"The first start prints a key, the line that connects an agent, and the link that creates the first admin.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if role != All && role != API && role != Worker {
				return errors.New("--role must be all, api or worker")
			}
			install, err := p.open(cmd.Context())
			if err != nil {
				return err
			}
			return install.Serve(cmd.Context(), addr, role, func(url string) error {
				if role == Worker {
					_, err := fmt.Fprintf(p.out, "Assay %s is working. It answers only %s/healthz, /readyz and /metrics.\n", p.Version, url)
					return err
				}
				// The key is made only once the port is ours, so that a failed start does not use it up.
				key, err := install.Dispatcher().Identity.FirstKey(cmd.Context())
				var setUp string
				if err == nil && key != "" {
					setUp, err = install.Users().FirstAdmin(cmd.Context(), identity.LocalOrg)
				}
				if err == nil {
					p.welcome(url, key, setUp)
				}
				return err
			})
		},
	}
	cmd.Flags().StringVar(&addr, "addr", DefaultAddr, "the `HOST:PORT` to listen on")
	cmd.Flags().StringVar((*string)(&role), "role", string(All), "api serves calls, worker does the long and the timed work, and all does both")
	return cmd
}

func (p *program) welcome(url, key, setUp string) {
	banner := fmt.Sprintf("Assay %s is serving %s\n\n  Console  %[2]s/\n  MCP      %[2]s/mcp\n  REST     %[2]s/openapi.json\n\n", p.Version, url)
	if p.OAuth {
		banner += "Hosted clients may sign in with OAuth: give them the MCP address. `assay remote halt` cuts them off.\n\n"
	}
	if setUp != "" {
		banner += fmt.Sprintf("This link creates the console's first admin, once. `assay console` makes another:\n\n  %s\n\n", url+setUp)
	}
	if key == "" {
		banner += "`assay keys create` makes a key, and `assay connect --help` shows how to connect an agent.\n"
	} else {
		banner += fmt.Sprintf("This analyst key is shown only once:\n\n  %s\n\nConnect Claude Code with:\n\n"+
			"  claude mcp add --transport http assay %s --header \"X-API-Key: %s\"\n\n"+
			"For other clients, see `assay connect --help`.\n", key, shellWord(url+"/mcp"), key)
	}
	fmt.Fprint(p.out, banner)
}

func (p *program) mcpCommand() *cobra.Command {
	var tools string
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve MCP over standard input and output",
		Long: "Serve the tools to the client that started this process, as an analyst. It needs no server and no key.\n" +
			"With ASSAY_URL and ASSAY_API_KEY set, it relays to that server.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return p.serveStdio(cmd.Context(), tools, p.in, p.out) },
	}
	cmd.Flags().StringVar(&tools, "tools", "", "tiers and tools to offer, in place of ASSAY_MCP_TOOLS; it can only narrow a remote server's")
	return cmd
}

func (p *program) serveStdio(ctx context.Context, tools string, in io.Reader, out io.Writer) error {
	if p.Remote != nil {
		path := "/mcp" + query("workspace_id", p.workspace, "tools", tools)
		post := func(ctx context.Context, body []byte, header http.Header) (*http.Response, error) {
			return p.Remote.send(ctx, http.MethodPost, path, header, bytes.NewReader(body))
		}
		return mcp.Relay(ctx, in, out, p.Remote.MaxBodyBytes, post)
	}
	install, err := p.open(ctx)
	if err != nil {
		return err
	}
	return install.ServeStdio(ctx, p.org, p.workspace, tools, in, out)
}

func (p *program) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Short: "Print the version", Args: cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			fmt.Fprintf(p.out, "assay %s (%s, %s/%s)\n", p.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
		},
	}
}
