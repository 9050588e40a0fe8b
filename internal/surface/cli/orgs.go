package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/platform/identity"
	"assay/internal/platform/quota"
)

func (p *program) orgsCommand() *cobra.Command {
	var asJSON bool
	create := &cobra.Command{
		Use: "create NAME", Short: "Create an organisation", Args: cobra.ExactArgs(1),
		RunE: p.operator(func(ctx context.Context, d *dispatch.Dispatcher, args []string) error {
			created, err := d.Identity.CreateOrg(ctx, args[0])
			if err == nil && !created {
				err = fmt.Errorf("the organisation %s exists already", args[0])
			}
			if err == nil {
				name, _ := identity.OrgName(args[0]) // It has just been accepted.
				fmt.Fprintf(p.out, "Created %[1]s. `assay keys create --org %[1]s` makes a key for an agent, "+
					"and `assay users add NAME --role admin --org %[1]s` invites its first admin.\n", name)
			}
			return err
		}),
	}
	list := jsonFlag(&cobra.Command{
		Use: "list", Short: "List organisations with their quotas", Args: cobra.NoArgs,
		RunE: p.operator(func(ctx context.Context, d *dispatch.Dispatcher, _ []string) error {
			orgs, err := d.Identity.Orgs(ctx)
			if err != nil {
				return err
			}
			if asJSON {
				return p.printValue(object{"orgs": orgs})
			}
			return p.showOrgs(orgs...)
		}),
	}, &asJSON)
	setQuota := &cobra.Command{
		Use: "quota NAME [QUOTA=N | QUOTA=unlimited]...", Short: "Show or set an organisation's quotas", Args: cobra.MinimumNArgs(1),
		Long:    "Show or set an organisation's quotas: " + strings.Join(quota.Names, ", ") + ".",
		Example: "  assay orgs quota acme runs_per_day=500 stored_bytes=10000000000",
		RunE: p.operator(func(ctx context.Context, d *dispatch.Dispatcher, args []string) error {
			limits, err := parseQuotas(args[1:])
			if err != nil {
				return err
			}
			if len(limits) == 0 {
				org, err := d.Identity.Org(ctx, args[0])
				if err != nil {
					return err
				}
				return p.showOrgs(org)
			}
			return p.updateOrg(ctx, d, args[0], func(org *identity.Org) {
				for name, limit := range limits {
					if org.Quotas[name] = limit; limit == unlimited {
						delete(org.Quotas, name)
					}
				}
			})
		}),
	}
	return group("orgs", "Create organisations, set their quotas, freeze them", create, list, setQuota,
		p.freezeCommand("freeze", "Make an organisation read-only", true), p.freezeCommand("unfreeze", "Let a frozen organisation write again", false))
}

func (p *program) freezeCommand(use, short string, frozen bool) *cobra.Command {
	return &cobra.Command{
		Use: use + " NAME", Short: short, Args: cobra.ExactArgs(1),
		RunE: p.operator(func(ctx context.Context, d *dispatch.Dispatcher, args []string) error {
			return p.updateOrg(ctx, d, args[0], func(org *identity.Org) { org.Frozen = frozen })
		}),
	}
}

func (p *program) updateOrg(ctx context.Context, d *dispatch.Dispatcher, name string, change func(*identity.Org)) error {
	before, err := d.Identity.Org(ctx, name)
	if err != nil {
		return err
	}
	after := before
	after.Quotas = maps.Clone(before.Quotas)
	// Limits are the operator's to set, so it is the operator's own admin who vouches.
	if change(&after); looser(before, after) {
		if _, err := p.vouch(ctx, identity.LocalOrg); err != nil {
			return err
		}
	}
	org, err := d.Identity.UpdateOrg(ctx, name, change)
	if err != nil {
		return err
	}
	return errors.Join(p.showOrgs(org), d.Note(ctx, org.Name, "orgs.update", org))
}

func looser(before, after identity.Org) bool {
	for name, limit := range before.Quotas {
		if next, limited := after.Quotas[name]; !limited || next > limit {
			return true
		}
	}
	return before.Frozen && !after.Frozen
}

const unlimited = -1

func parseQuotas(settings []string) (map[string]int64, error) {
	limits := map[string]int64{}
	for _, setting := range settings {
		name, value, _ := strings.Cut(strings.ToLower(setting), "=")
		if name = strings.ReplaceAll(name, "-", "_"); !slices.Contains(quota.Names, name) {
			return nil, fmt.Errorf("there is no quota %s. %s", fault.Quote(name), fault.Suggest(name, quota.Names))
		}
		limit, err := strconv.ParseUint(value, 10, 62)
		if limits[name] = int64(limit); value == "unlimited" {
			limits[name] = unlimited
		} else if err != nil {
			return nil, fmt.Errorf("write %[1]s=N with a whole number, or %[1]s=unlimited", name)
		}
	}
	return limits, nil
}

func (p *program) showOrgs(orgs ...identity.Org) error {
	rows := [][]string{strings.Fields(strings.ToUpper("name state " + strings.Join(quota.Names, " ")))}
	for _, org := range orgs {
		row := []string{org.Name, "active"}
		if org.Frozen {
			row[1] = "frozen"
		}
		for _, name := range quota.Names {
			cell := "unlimited"
			if limit, limited := org.Quotas[name]; limited {
				cell = strconv.FormatInt(limit, 10)
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return p.table(rows)
}
