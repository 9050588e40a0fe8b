package account

import (
	"context"
	"fmt"
	"slices"

	"assay/internal/platform/access"
	"assay/internal/platform/fault"
	"assay/internal/platform/notify"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/trading/desk"
)

// MaxQueuedAlerts keeps an agent's alerts from holding back the notices of fills and halts.
const MaxQueuedAlerts = 100

func (s *Service) alertVerb() verb.Verb {
	spec := desk.Reading("send_telegram_alert", "Send a Telegram alert", "Send a message to the operator's Telegram chat, marked as yours.")
	spec.Permission, spec.Writes = access.Write, true
	return verb.New(spec, s.alert)
}

type alertInput struct {
	Username  string `json:"username" max:"100" doc:"Whom it is for. It goes to the one chat, whoever is named."`
	Message   string `json:"message" required:"true" min:"1" max:"3000"`
	Priority  int    `json:"priority" min:"1" max:"10" default:"5"`
	AccountID string `json:"account_id" max:"200" doc:"Ignored."`
}

type alerted struct {
	Status string `json:"status" enum:"queued"`
}

func (s *Service) alert(ctx context.Context, call *verb.Call, in alertInput) (alerted, error) {
	if !slices.Contains(s.Notices.Channels(call.Org), notify.Telegram) {
		return alerted{}, fault.Unavailable("telegram_not_configured",
			"This organisation has no Telegram chat; the operator sets ASSAY_TELEGRAM_TOKEN, ASSAY_TELEGRAM_CHAT_ID and ASSAY_NOTIFY_ORGS.")
	}
	// The first line is Assay's, so that no message can pass for one of its notices.
	text := fmt.Sprintf("Alert from %s for %s, priority %d:\n%s", call.Caller.KeyID, fault.Quote(in.Username), in.Priority, in.Message)
	return verb.Commit(ctx, call, func(tx *store.Tx) (alerted, error) {
		waiting, err := s.Notices.Waiting(ctx, tx, notify.Telegram)
		if err != nil {
			return alerted{}, err
		} else if waiting >= MaxQueuedAlerts {
			return alerted{}, fault.New(429, "rate_limited", "%d messages are waiting for Telegram, which is the limit; try again later.", waiting)
		}
		return alerted{"queued"}, s.Notices.Send(ctx, tx, notify.Notice{Type: "alert", Org: call.Org, Workspace: call.Workspace, Text: text}, notify.Telegram)
	})
}
