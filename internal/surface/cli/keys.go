package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"assay/internal/platform/access"
	"assay/internal/platform/dispatch"
	"assay/internal/platform/identity"
	"assay/internal/platform/store"
)

func (p *program) keysCommand() *cobra.Command {
	return group("keys", "Create, list and revoke API keys", p.createKeyCommand(), p.listKeysCommand(), p.revokeKeyCommand())
}

func (p *program) createKeyCommand() *cobra.Command {
	var key identity.Key
	var expires string
	var asJSON bool
	cmd := &cobra.Command{
		Use: "create", Short: "Create a key and print it, once", Args: cobra.NoArgs,
		PreRunE: refuseEmpty("workspaces", "workspace", "documents", "expires"),
		Example: "  assay keys create --org acme --role service --workspaces research --expires 90d",
		RunE: p.operator(func(ctx context.Context, d *dispatch.Dispatcher, _ []string) (err error) {
			if key.ExpiresAt, err = parseExpiry(expires, d.Now()); err != nil {
				return err
			}
			if key.Org = p.org; p.workspace != "" {
				key.Workspaces = append(key.Workspaces, p.workspace)
			}
			if role, _ := access.ParseRole(string(key.Role)); role == access.Admin {
				if _, err := p.vouch(ctx, key.Org); err != nil {
					return err
				}
			}
			created, secret, err := d.Identity.CreateKey(ctx, key)
			if err == nil {
				err = d.Note(ctx, created.Org, "keys.create", created)
			}
			if err != nil {
				return err
			}
			if asJSON {
				return p.printValue(struct {
					Secret string `json:"key"`
					identity.Key
				}{secret, created})
			}
			fmt.Fprintf(p.err, "Created %s, with the role %s in %s. The key is shown only once:\n", created.ID, created.Role, created.Org)
			_, err = fmt.Fprintln(p.out, secret)
			return err
		}),
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&key.Role), "role", string(access.Analyst), strings.Join(access.RoleNames, ", "))
	flags.StringVar(&key.Name, "name", "", "a note of whose key it is")
	flags.StringSliceVar((*[]string)(&key.Workspaces), "workspaces", nil, "confine it to these workspaces, by name or id")
	flags.StringSliceVar((*[]string)(&key.Documents), "documents", nil, "confine it to these documents, by id")
	flags.StringVar(&expires, "expires", "", "when it ends: a length such as 90d or 12h, a day (at its start, UTC), or an RFC 3339 time")
	flags.BoolVar(&key.Trade, "trade", false, "let a service key trade")
	flags.BoolVar(&key.Platform, "platform", false, "let it act for end users named in X-Assay-Principals")
	return jsonFlag(cmd, &asJSON)
}

func parseExpiry(text string, now time.Time) (store.Time, error) {
	if text == "" {
		return 0, nil
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return store.At(now.AddDate(0, 0, int(days))), nil
	}
	if length, err := time.ParseDuration(text); err == nil {
		return store.At(now.Add(length)), nil
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.Parse(layout, text); err == nil {
			return max(store.At(t), 1), nil
		}
	}
	return 0, fmt.Errorf("--expires %q is not a length such as 90d or 12h, a day, or an RFC 3339 time", text)
}

func (p *program) listKeysCommand() *cobra.Command {
	var asJSON bool
	return jsonFlag(&cobra.Command{
		Use: "list", Short: "List an organisation's stored keys", Args: cobra.NoArgs,
		RunE: p.operator(func(ctx context.Context, d *dispatch.Dispatcher, _ []string) error {
			keys, err := d.Identity.Keys(ctx, p.org)
			if err != nil {
				return err
			}
			if asJSON {
				return p.printValue(object{"keys": keys})
			}
			rows := [][]string{{"ID", "NAME", "ROLE", "SCOPE", "CREATED", "EXPIRES", "STATE"}}
			for _, key := range keys {
				state := "live"
				if key.RevokedAt != 0 {
					state = "revoked"
				} else if !key.Live(d.Now()) {
					state = "expired"
				}
				rows = append(rows, []string{key.ID, cmp.Or(key.Name, "-"), string(key.Role), scope(key), showTime(key.CreatedAt), showTime(key.ExpiresAt), state})
			}
			return p.table(rows)
		}),
	}, &asJSON)
}

func scope(key identity.Key) string {
	parts := append(append([]string{}, key.Workspaces...), key.Documents...)
	if key.Trade {
		parts = append(parts, "trade")
	}
	if key.Platform {
		parts = append(parts, "platform")
	}
	return cmp.Or(strings.Join(parts, ","), "-")
}

func (p *program) revokeKeyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "revoke KEY_ID", Short: "End a key, from its next call in every process", Args: cobra.ExactArgs(1),
		RunE: p.operator(func(ctx context.Context, d *dispatch.Dispatcher, args []string) error {
			org, id, err := d.Identity.RevokeKey(ctx, args[0])
			if err != nil {
				return err
			}
			fmt.Fprintf(p.out, "Revoked %s of %s.\n", id, org)
			return d.Note(ctx, org, "keys.revoke", object{"key_id": id})
		}),
	}
}
