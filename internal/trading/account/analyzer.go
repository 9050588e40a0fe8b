package account

import (
	"context"
	"fmt"
	"slices"
	"time"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/approval"
	"assay/internal/trading/desk"
	"assay/internal/trading/ledger"
)

// goLiveFor is how long a request to go live waits.
const goLiveFor = 24 * time.Hour

func (s *Service) analyzerVerbs() []verb.Verb {
	status := desk.Reading("analyzer_status", "Paper or live?", "Say whether your orders go to a paper account or a live one when they name no account_id.")
	status.Fetches = false
	return []verb.Verb{
		verb.New(status, s.analyzerStatus),
		verb.New(verb.Spec{
			Name: "analyzer_toggle", Title: "Switch between paper and live", Tier: verb.Orders, AlsoIn: []verb.Tier{verb.OpenAlgo},
			Permission: access.Trade, Scope: access.WriteOrders, Writes: true, KeepsBodies: true, AllowedWhenFrozen: true,
			Summary: "Switch your own default account. Towards paper it acts at once. Towards live it files an approval, and nothing changes until a person decides.",
		}, s.analyzerToggle),
	}
}

// Analyzer is the reply of analyzer_status and analyzer_toggle. It describes the default account as it now is.
type Analyzer struct {
	ledger.Label
	AnalyzeMode bool   `json:"analyze_mode" doc:"True on paper."`
	ApprovalID  string `json:"approval_id,omitempty"`
	Message     string `json:"message,omitempty"`
}

func analyzerOf(a *ledger.Account) Analyzer {
	return Analyzer{Label: a.Label(), AnalyzeMode: a.Mode() == ledger.Paper}
}

func (s *Service) analyzerStatus(ctx context.Context, call *verb.Call, in desk.Choice) (Analyzer, error) {
	a, err := ledger.Find(ctx, s.DB, call, in.AccountID)
	if err != nil {
		return Analyzer{}, err
	}
	return analyzerOf(a), nil
}

type toggleInput struct {
	Mode      bool   `json:"mode" required:"true" doc:"true for paper, false for live."`
	AccountID string `json:"account_id" max:"200" doc:"The account to switch to, if there are several."`
}

// goLive is the subject of a request to go live.
type goLive struct {
	// Owner is the credential, with its principals, whose default the account becomes.
	Owner string `json:"owner"`
}

func (s *Service) analyzerToggle(ctx context.Context, call *verb.Call, in toggleInput) (Analyzer, error) {
	if in.Mode {
		return s.toPaper(ctx, call, in.AccountID)
	}
	// A credential may ask for an account that it has not been granted, but a token only for one chosen at its consent.
	live, err := ledger.Select(ctx, s.DB, `a.workspace_id = $1 AND (a.id = $2 OR a.name = $2 OR $2 = '') ORDER BY a.id`, call.Workspace, in.AccountID)
	if err != nil {
		return Analyzer{}, err
	}
	live = slices.DeleteFunc(live, func(a *ledger.Account) bool {
		return a.Mode() != ledger.Live || call.Caller.Token && !slices.Contains(call.Caller.Accounts, a.ID)
	})
	if len(live) == 0 {
		return Analyzer{}, fault.NotFound("There is no such live account in this workspace; an admin adds one with `assay accounts create`.").At("account_id")
	} else if len(live) > 1 {
		return Analyzer{}, fault.Invalid("invalid_arguments", "This workspace has several live accounts; give the account_id of one.").At("account_id")
	}
	var out Analyzer
	if usual, err := ledger.Find(ctx, s.DB, call, ""); err == nil {
		if out = analyzerOf(usual); usual.ID == live[0].ID {
			return out, nil
		}
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (Analyzer, error) {
		request := &approval.Approval{Kind: approval.GoLive, Summary: fmt.Sprintf(
			"Grant %s the live account %s at %s, and send its orders there unless they name another.", call.Caller.KeyID, live[0].Name, live[0].Broker)}
		err := s.Approvals.File(ctx, tx, call, live[0], request, goLive{call.Caller.Owner()}, goLiveFor)
		out.ApprovalID, out.Message = request.ID, "Nothing has changed yet: a person must approve going live, in the console."
		return out, err
	})
}

func (s *Service) toPaper(ctx context.Context, call *verb.Call, name string) (Analyzer, error) {
	if _, err := ledger.First(ctx, s.DB, call); err != nil {
		return Analyzer{}, err
	}
	accounts, err := ledger.Reached(ctx, s.DB, call)
	if err != nil {
		return Analyzer{}, err
	}
	i := slices.IndexFunc(accounts, func(a *ledger.Account) bool {
		return a.Mode() == ledger.Paper && (name == "" || name == a.ID || name == a.Name)
	})
	if i < 0 {
		return Analyzer{}, fault.NotFound("This credential reaches no such paper account; list_accounts shows those it does.").At("account_id")
	}
	return verb.Commit(ctx, call, func(tx *store.Tx) (Analyzer, error) {
		return analyzerOf(accounts[i]), ledger.SetDefault(ctx, tx, accounts[i], call.Caller.Owner())
	})
}

func (*Service) describeGoLive(_ context.Context, _ *verb.Call, a *approval.Approval) (any, error) {
	var subject goLive
	return &subject, a.Read(&subject)
}

func (s *Service) decideGoLive(ctx context.Context, call *verb.Call, request *approval.Approval) (action approval.Action, err error) {
	var subject goLive
	if err := request.Read(&subject); err != nil || request.State != approval.Approved {
		return action, err
	}
	action.Commit = func(tx *store.Tx) error {
		book, err := ledger.Lock(ctx, tx, request.Org, request.AccountID, call.Now)
		if err != nil {
			return err
		}
		if !slices.Contains(book.Grants, request.RequestedBy) {
			book.Grants = append(book.Grants, request.RequestedBy)
		}
		if err := book.SaveProfile(ctx); err != nil {
			return err
		}
		return ledger.SetDefault(ctx, tx, book.Account, subject.Owner)
	}
	return action, nil
}
