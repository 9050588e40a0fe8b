package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/cli/browser"
	"github.com/spf13/cobra"
)

func (p *program) consoleCommand() *cobra.Command {
	var noBrowser bool
	cmd := &cobra.Command{
		Use: "console", Short: "Open the console in a browser", Args: cobra.NoArgs,
		Long: "Open the console of the running server, or of a running `assay mcp`. With neither, serve it on loopback until interrupted.\n" +
			"Until the organisation has an admin, the link is one that creates the first.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			show := func(url string) error {
				fmt.Fprintln(p.out, url)
				if !noBrowser && browser.OpenURL(url) != nil {
					fmt.Fprintln(p.err, "No browser could be started; open that link in one.")
				}
				return nil
			}
			if p.Remote != nil {
				return show(p.Remote.URL + "/")
			}
			return p.openConsole(cmd.Context(), show)
		},
	}
	cmd.Flags().BoolVar(&noBrowser, "no-browser", false, "only print the link")
	return cmd
}

func (p *program) openConsole(ctx context.Context, show func(url string) error) error {
	install, err := p.open(ctx)
	if err != nil {
		return err
	}
	setUp, err := install.Users().FirstAdmin(ctx, p.org)
	if err != nil {
		return err
	}
	path := cmp.Or(setUp, "/")
	if origin, running := install.ConsoleURL(); running {
		return show(origin + path)
	}
	return install.ServeConsole(ctx, func(origin string) error {
		fmt.Fprintln(p.err, "Serving the console until interrupted.")
		return show(origin + path)
	})
}
