// Package cli is the assay command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"assay/internal/platform/backup"
	"assay/internal/platform/dispatch"
	"assay/internal/platform/identity"
	"assay/internal/platform/sign"
	"assay/internal/platform/user"
	"assay/internal/platform/verb"
)

// Host is what the commands need from the rest of the program.
type Host struct {
	Version string
	// Misconfigured says what is wrong with the settings, if anything. Only help is then given.
	Misconfigured error
	// OAuth is true if hosted clients may sign in.
	OAuth bool
	// Remote is the server that verbs go to, or nil for the data directory.
	Remote *Remote
	// URL is where a server of this install is reached by default.
	URL string
	// Setting returns the value of a setting as it was given.
	Setting func(name string) string
	// Open opens the data directory.
	Open func(ctx context.Context) (Install, error)
	// Restore fills a new install from a backup.
	Restore func(ctx context.Context, path string) (backup.Manifest, error)
}

// Install is an opened data directory.
type Install interface {
	Dispatcher() *dispatch.Dispatcher
	Signer() *sign.Signer
	Users() *user.Service
	// ConsoleURL returns the origin at which the console is served, or else at which a server would start.
	ConsoleURL() (origin string, running bool)
	// ServeConsole serves the console on loopback until ctx ends, calling ready with its origin.
	ServeConsole(ctx context.Context, ready func(origin string) error) error
	// LocalRequest returns a call, without its verb, by whoever shares this machine.
	LocalRequest(ctx context.Context, org string, surface verb.Surface) (dispatch.Request, error)
	// Follow makes the call inside a download link.
	Follow(ctx context.Context, url string) (*verb.Download, error)
	// Serve serves HTTP until ctx ends, calling ready with its URL once it listens.
	Serve(ctx context.Context, addr string, role Role, ready func(url string) error) error
	// ServeStdio serves MCP to one client, in a workspace if one is given.
	ServeStdio(ctx context.Context, org, workspace, tools string, in io.Reader, out io.Writer) error
	// Backup writes the whole install to a new file.
	Backup(ctx context.Context, path string, withoutKey bool) (backup.Manifest, error)
	Close() error
}

// program is one run of the command.
type program struct {
	Host
	in       io.Reader
	out, err io.Writer
	// org, workspace and session are the flags that every command takes.
	org, workspace, session string

	install Install
}

// Groups of commands in the help.
const (
	researchGroup = "research"
	tradingGroup  = "trading"
	agentGroup    = "agent"
	operateGroup  = "operate"
)

// errReported ends the program with status 1 when the command has already said why.
var errReported = errors.New("reported")

// Run runs the command line and returns its exit status.
func Run(ctx context.Context, host Host, args []string, in io.Reader, out, errOut io.Writer) int {
	p := &program{Host: host, in: in, out: out, err: errOut}
	root := p.root()
	root.SetArgs(args)
	root.SetIn(in)
	root.SetOut(out)
	root.SetErr(errOut)
	err := root.ExecuteContext(ctx)
	if p.install != nil {
		err = errors.Join(err, p.install.Close())
	}
	if err == nil {
		return 0
	}
	if !errors.Is(err, errReported) {
		p.explain(err)
	}
	return 1
}

func (p *program) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "assay",
		Short: "Financial research for AI agents, with every step on record",
		Long: "Assay is an MCP server through which an AI agent does financial research and trades, while a person can check each step.\n\n" +
			"Start with `assay demo` to see the workflow, or `assay connect claude-code` to give it to an agent.",
		Version: p.Version, SilenceUsage: true, SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Name() == "help" || cmd.Name() == "version" {
				return nil
			}
			if p.Misconfigured == nil && p.Remote != nil && cmd.Flags().Changed("org") {
				return p.Remote.checkOrg(cmd.Context(), p.org)
			}
			return p.Misconfigured
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	flags := root.PersistentFlags()
	flags.StringVar(&p.org, "org", identity.LocalOrg, "the organisation to act in")
	flags.StringVar(&p.workspace, "workspace", "", "the workspace's name or id, if not the default one")
	flags.StringVar(&p.session, "session", "", "the session's id, if not the latest one")

	for _, group := range []struct {
		id, title string
		commands  []*cobra.Command
	}{
		{agentGroup, "Serving agents:", []*cobra.Command{p.serveCommand(), p.mcpCommand(), p.connectCommand()}},
		{researchGroup, "Research:", []*cobra.Command{
			p.demoCommand(), p.importCommand(), p.ingestCommand(), p.backtestCommand(), p.sweepCommand(), p.verifyCommand(), p.skillsCommand(), p.callCommand(),
		}},
		{tradingGroup, "Trading:", []*cobra.Command{p.haltCommand(), p.approvalsCommand(), p.accountsCommand()}},
		{operateGroup, "Operating:", []*cobra.Command{
			p.consoleCommand(), p.usersCommand(), p.remoteCommand(), p.keysCommand(), p.orgsCommand(), p.auditCommand(),
			p.backupCommand(), p.restoreCommand(), p.doctorCommand(), p.versionCommand(),
		}},
	} {
		root.AddGroup(&cobra.Group{ID: group.id, Title: group.title})
		for _, command := range group.commands {
			command.GroupID = group.id
			root.AddCommand(command)
		}
	}
	return root
}

// open opens the data directory, once. Run closes it.
func (p *program) open(ctx context.Context) (Install, error) {
	if p.install != nil {
		return p.install, nil
	}
	install, err := p.Open(ctx)
	if err == nil {
		p.install = install
	}
	return install, err
}
