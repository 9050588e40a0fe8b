package console

import (
	"slices"
	"strconv"

	"assay/internal/platform/identity"
	"assay/internal/surface/console/view"
)

// maxListed is the most rows that a verb lists at once.
const maxListed = 10_000

// shell is what the frame around every page of a workspace shows.
type shell struct {
	Workspace  record
	Workspaces []record
	// Pending holds the first approvals that wait, and Switch the organisation's kill switch.
	Pending, Accounts []record
	Switch            record
}

// Waiting returns the count of approvals that wait, as the menu shows it.
func (s *shell) Waiting() string {
	switch {
	case len(s.Pending) > countedApprovals:
		return strconv.Itoa(countedApprovals) + "+"
	case len(s.Pending) > 0:
		return strconv.Itoa(len(s.Pending))
	}
	return ""
}

// countedApprovals is how many of those that wait are counted.
const countedApprovals = 20

// Account returns one of the accounts that the person reaches, or an empty record.
func (s *shell) Account(id any) record {
	for _, account := range s.Accounts {
		if account["account_id"] == id {
			return account
		}
	}
	return record{}
}

// loadShell starts the frame's calls. Made beside the page's own, they share its commits.
// A page is still worth showing if one of them fails.
func (p *page) loadShell() {
	wanted := p.r.PathValue("workspace")
	if wanted == "" || p.Shell != nil {
		return
	}
	p.Shell = &shell{}
	p.loading.Go(func() {
		reply, _, _ := p.send("list_approvals", record{"state": "pending", "limit": countedApprovals + 1})
		p.Shell.Pending = view.Records(reply["approvals"])
	})
	p.loading.Go(func() {
		reply, _, _ := p.send("list_accounts", record{"limit": maxListed})
		p.Shell.Accounts, p.Shell.Switch = view.Records(reply["accounts"]), view.Object(reply["organisation"])
	})
	p.loading.Go(func() {
		reply, _, _ := p.send("list_workspaces", record{"limit": maxListed})
		p.Shell.Workspaces = view.Records(reply["workspaces"])
		for _, workspace := range p.Shell.Workspaces {
			if workspace["workspace_id"] == wanted || workspace["name"] == wanted {
				p.Shell.Workspace = workspace
			}
		}
	})
}

// enter leads to the default workspace, which the first call of an analyst or an admin creates.
func enter(p *page) error {
	_, err := p.try("list_strategies", record{"limit": 1})
	if err == nil {
		return p.redirect("/w/" + identity.DefaultWorkspace + "/")
	}
	if others := view.Records(p.call("list_workspaces", record{"limit": 1})["workspaces"]); len(others) > 0 {
		return p.redirect("/w/" + view.Text(others[0]["workspace_id"]) + "/")
	}
	return err
}

// names returns the names of the callers that some records hold under some members.
func (p *page) names(records []record, members ...string) record {
	var ids []string
	for _, r := range records {
		for _, member := range members {
			if id := view.CallerID(r[member]); id != "" && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return view.Object(p.call("name_callers", record{"ids": ids})["names"])
}
