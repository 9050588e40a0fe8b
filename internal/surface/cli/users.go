package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/platform/access"
	"assay/internal/platform/dispatch"
	"assay/internal/platform/user"
)

func (p *program) usersCommand() *cobra.Command {
	var role string
	add := p.userCommand("add NAME", "Add a user and print their set-up link", "invite_user", 1, func([]string) string { return role })
	add.Flags().StringVar(&role, "role", string(access.Analyst), strings.Join(access.RoleNames, ", "))
	add.Example = "  assay users add ada@example.com --role admin"
	return group("users", "Add, list and remove the people who use the console", add, p.listUsersCommand(),
		p.userCommand("role NAME ROLE", "Change a user's role", "set_user_role", 2, func(args []string) string { return args[1] }),
		p.userCommand("reset NAME", "End a user's password and codes, and print a new set-up link", "reset_user", 1, nil),
		p.userCommand("remove NAME", "Remove a user, from their next call in every process", "remove_user", 1, nil),
		p.recoverCommand())
}

// userCommand returns a command that changes the user named by its first argument.
func (p *program) userCommand(use, short, verbName string, count int, role func(args []string) string) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: cobra.ExactArgs(count),
		RunE: p.operator(func(ctx context.Context, _ *dispatch.Dispatcher, args []string) error {
			arguments := object{"name": args[0]}
			if role != nil {
				arguments["role"] = role(args)
			}
			var changed user.Invited
			if err := p.callInto(ctx, request{verb: verbName, arguments: arguments, asOperator: true, loosens: true}, &changed); err != nil {
				return err
			}
			switch {
			case changed.URL != "":
				p.printSetUp(changed.Name, changed.URL)
			case role != nil:
				fmt.Fprintf(p.out, "%s now has the role %s.\n", changed.Name, changed.Role)
			default:
				fmt.Fprintf(p.out, "Removed %s.\n", changed.Name)
			}
			return nil
		}),
	}
}

func (p *program) printSetUp(name, url string) {
	fmt.Fprintf(p.err, "%s sets a password at this link, which works once and for %.0f hours:\n", name, user.InvitationLifetime.Hours())
	fmt.Fprintln(p.out, url)
}

func (p *program) listUsersCommand() *cobra.Command {
	var asJSON bool
	return jsonFlag(&cobra.Command{
		Use: "list", Short: "List an organisation's users", Args: cobra.NoArgs,
		RunE: p.operator(func(ctx context.Context, _ *dispatch.Dispatcher, _ []string) error {
			var list user.List
			if err := p.callInto(ctx, request{verb: "list_users", asOperator: true}, &list); err != nil {
				return err
			}
			if asJSON {
				return p.printValue(list)
			}
			rows := [][]string{{"NAME", "ROLE", "STATE", "RECOVERY CODES", "CREATED"}}
			for _, u := range list.Users {
				state := "invited"
				if u.Active {
					state = "active"
				}
				rows = append(rows, []string{u.Name, string(u.Role), state, strconv.Itoa(u.RecoveryCodes), showTime(u.CreatedAt)})
			}
			return p.table(rows)
		}),
	}, &asJSON)
}

func (p *program) recoverCommand() *cobra.Command {
	return &cobra.Command{
		Use: "recover NAME", Short: "Reset your own account with a recovery code, when no admin can", Args: cobra.ExactArgs(1),
		RunE: p.operator(func(ctx context.Context, d *dispatch.Dispatcher, args []string) error {
			code, err := p.ask("Recovery code", true)
			if err != nil {
				return err
			}
			u, path, err := p.install.Users().Recover(ctx, user.Claim{Name: args[0], Code: code, From: fromTerminal})
			if err != nil {
				return err
			}
			origin, _ := p.install.ConsoleURL()
			p.printSetUp(u.Name, origin+path)
			return d.Note(ctx, u.Org, "users.recover", u)
		}),
	}
}
