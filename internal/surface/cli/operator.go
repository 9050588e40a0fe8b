package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"assay/internal/platform/access"
	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/platform/user"
	"assay/internal/platform/verb"
)

// fromTerminal is the address under which failed tries at the terminal are counted.
const fromTerminal = "terminal"

var errNoAnswer = fault.Forbidden("admin_required",
	"This takes an admin's name, password and code. Run it at a terminal and type them, or do it in the console (`assay console`).")

var errNotLocal = errors.New("this command works on the server's own data, not through ASSAY_URL; run it there, or unset ASSAY_URL")

// operator wraps a command that works on the database itself, with the
// authority of whoever can open it.
func (p *program) operator(run func(ctx context.Context, d *dispatch.Dispatcher, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if p.Remote != nil {
			return errNotLocal
		}
		install, err := p.open(cmd.Context())
		if err != nil {
			return err
		}
		return run(cmd.Context(), install.Dispatcher(), args)
	}
}

// operate makes an operator's call, and shows its reply.
func operate[Out any](ctx context.Context, p *program, r request, asJSON bool, show func(Out) error) error {
	r.asOperator = true
	reply, err := p.call(ctx, r)
	return shown(p, asJSON, reply, err, show)
}

// becomeOperator makes a local call an admin's. One that loosens something is made in the name of the admin who vouches for it.
func (p *program) becomeOperator(ctx context.Context, local *dispatch.Request, loosens bool) error {
	caller := local.Caller
	caller.Role, caller.KeyID, caller.Operator = access.Admin, access.OperatorKeyID, true
	if !loosens {
		return nil
	}
	admin, err := p.vouch(ctx, caller.Org)
	if admin.ID != "" {
		caller.KeyID, caller.Person = admin.ID, true
	}
	return err
}

// vouch asks for the name, password and code of an organisation's admin, since
// an agent may have a shell too. Until there is an admin it asks nothing and returns a zero user.
func (p *program) vouch(ctx context.Context, org string) (user.User, error) {
	org = strings.ToLower(org)
	install, err := p.open(ctx)
	if err != nil {
		return user.User{}, err
	}
	if exists, err := install.Users().HasAdmin(ctx, org); err != nil || !exists {
		return user.User{}, err
	}
	fmt.Fprintf(p.err, "This takes an admin of %s.\n", org)
	claim := user.Claim{From: fromTerminal}
	if claim.Name, err = p.ask("Name", false); err != nil {
		return user.User{}, err
	}
	if claim.Password, err = p.ask("Password", true); err != nil {
		return user.User{}, err
	}
	if claim.Code, err = p.ask("Code", false); err != nil {
		return user.User{}, err
	}
	admin, err := install.Users().Check(ctx, claim)
	if err == nil && (admin.Org != org || admin.Role != access.Admin) {
		err = fault.Forbidden("admin_required", "%s is not an admin of %s.", admin.Name, org)
	}
	d, caller := install.Dispatcher(), &access.Caller{Org: org, KeyID: access.OperatorKeyID}
	if err != nil {
		d.Refuse(ctx, dispatch.Refusal{Surface: verb.CLI, Verb: "sign_in", Path: "assay", Caller: caller, Fault: fault.From(err)})
		return user.User{}, err
	}
	caller.KeyID = admin.ID
	return admin, d.NoteBy(ctx, caller, verb.CLI, "sign_in", "assay", admin)
}

// ask reads one line of standard input, without showing a secret on a terminal.
func (p *program) ask(label string, secret bool) (string, error) {
	fmt.Fprint(p.err, label+": ")
	if file, ok := p.in.(*os.File); ok && secret && term.IsTerminal(int(file.Fd())) {
		typed, err := term.ReadPassword(int(file.Fd()))
		fmt.Fprintln(p.err)
		return string(typed), err
	}
	// Reading a byte at a time leaves the next line for whoever reads next.
	var line []byte
	for next := []byte{0}; len(line) <= user.MaxPassword; line = append(line, next[0]) {
		if _, err := io.ReadFull(p.in, next); err != nil || next[0] == '\n' {
			break
		}
	}
	if len(line) == 0 {
		fmt.Fprintln(p.err)
		return "", errNoAnswer
	}
	return strings.TrimSuffix(string(line), "\r"), nil
}
