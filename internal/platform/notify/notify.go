// Package notify tells people of approvals, fills and halts, by webhook or Telegram.
//
// A notice is a row written with what it tells of, and a worker delivers it
// later. So none is lost, and no receiver can hold an order up.
package notify

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"assay/internal/platform/outbound"
	"assay/internal/platform/store"
)

// The channels.
const (
	Webhook  = "webhook"
	Telegram = "telegram"
)

const (
	// Attempts is how often a notice is tried. The waits double from firstRetry, and add up to about 11 hours.
	Attempts   = 14
	firstRetry = 5 * time.Second
	// perRound bounds the notices that one round delivers on a channel.
	perRound = 20
	// lease outlasts an attempt, so that no other process makes the same one.
	lease = 2 * time.Minute
	// telegramRunes is the longest message that Telegram takes.
	telegramRunes = 4096
)

// Settings say where notices go.
type Settings struct {
	WebhookURL, WebhookSecret                string
	TelegramURL, TelegramToken, TelegramChat string
	// Orgs are the organisations whose notices are sent.
	Orgs []string
}

// ReadSettings reads the settings from the environment.
func ReadSettings(getenv func(string) string) (Settings, error) {
	get := func(name string) string { return strings.TrimSpace(getenv(name)) }
	s := Settings{
		WebhookURL: get("ASSAY_WEBHOOK_URL"), WebhookSecret: get("ASSAY_WEBHOOK_SECRET"),
		TelegramURL: cmp.Or(get("ASSAY_TELEGRAM_URL"), "https://api.telegram.org"), TelegramToken: get("ASSAY_TELEGRAM_TOKEN"),
		TelegramChat: get("ASSAY_TELEGRAM_CHAT_ID"), Orgs: strings.Fields(strings.ReplaceAll(cmp.Or(get("ASSAY_NOTIFY_ORGS"), "local"), ",", " ")),
	}
	if u, err := url.Parse(s.WebhookURL); s.WebhookURL != "" && (err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https") {
		return s, fmt.Errorf("ASSAY_WEBHOOK_URL must be an http or https URL")
	}
	if _, err := s.key(); err != nil {
		return s, fmt.Errorf("ASSAY_WEBHOOK_SECRET begins with whsec_, so the rest must be base64")
	}
	if (s.TelegramToken == "") != (s.TelegramChat == "") {
		return s, fmt.Errorf("ASSAY_TELEGRAM_TOKEN and ASSAY_TELEGRAM_CHAT_ID must be set together")
	}
	return s, nil
}

// key returns the bytes that sign a webhook. Standard Webhooks libraries write them as whsec_ and base64.
func (s Settings) key() ([]byte, error) {
	if encoded, ok := strings.CutPrefix(s.WebhookSecret, "whsec_"); ok {
		return base64.StdEncoding.DecodeString(encoded)
	}
	return []byte(s.WebhookSecret), nil
}

// Notice is something that has happened.
type Notice struct {
	// Type is such as "approval.requested".
	Type      string     `json:"type"`
	At        store.Time `json:"timestamp"`
	Org       string     `json:"organisation"`
	Workspace string     `json:"workspace_id,omitempty"`
	// Text is one or two plain sentences.
	Text string `json:"text"`
	Data any    `json:"data,omitempty"`
}

// Service queues and delivers notices.
type Service struct {
	DB       *store.DB
	Client   *outbound.Client
	Settings Settings
	Now      func() time.Time
}

// Channels returns the channels that an organisation's notices go to.
func (s *Service) Channels(org string) []string {
	if !slices.Contains(s.Settings.Orgs, org) {
		return nil
	}
	return s.channels()
}

func (s *Service) channels() (channels []string) {
	if s.Settings.WebhookURL != "" {
		channels = append(channels, Webhook)
	}
	if s.Settings.TelegramToken != "" {
		channels = append(channels, Telegram)
	}
	return channels
}

// Send queues a notice on each of its organisation's channels, or on only those given.
func (s *Service) Send(ctx context.Context, tx *store.Tx, n Notice, only ...string) error {
	for _, channel := range s.Channels(n.Org) {
		if len(only) > 0 && !slices.Contains(only, channel) {
			continue
		}
		n.At = store.At(s.Now())
		body, err := json.Marshal(n)
		if err == nil {
			_, err = tx.Exec(ctx, `INSERT INTO notices (id, channel, body, due_at) VALUES ($1, $2, $3, $4)`, store.NewID("ntc", n.At.Time()), channel, body, n.At)
		}
		if err != nil {
			return fmt.Errorf("queue a notice: %w", err)
		}
	}
	return nil
}

// Waiting returns how many notices a channel has yet to deliver.
func (s *Service) Waiting(ctx context.Context, r store.Reader, channel string) (int, error) {
	return store.Get[int](ctx, r, `SELECT COUNT(*) FROM notices WHERE channel = $1`, channel)
}

type queued struct {
	ID       string
	Body     []byte
	Attempts int
	DueAt    store.Time
}

// Deliver tries the notices that are due, oldest first, and returns the last failure.
func (s *Service) Deliver(ctx context.Context, now time.Time) (failure error) {
	for _, channel := range s.channels() {
		due, err := store.Select[queued](ctx, s.DB, `SELECT id, body, attempts, due_at FROM notices WHERE channel = $1 AND due_at <= $2 ORDER BY id LIMIT $3`,
			channel, store.At(now), perRound)
		for i := 0; i < len(due) && err == nil; i++ {
			err = s.attempt(ctx, channel, due[i])
		}
		failure = cmp.Or(err, failure)
	}
	return failure
}

func (s *Service) attempt(ctx context.Context, channel string, n queued) error {
	const postpone = `UPDATE notices SET due_at = $1, attempts = $2 WHERE id = $3 AND channel = $4`
	claimed, err := s.DB.Exec(ctx, postpone+` AND due_at = $5`, store.At(s.Now().Add(lease)), n.Attempts+1, n.ID, channel, n.DueAt)
	if err != nil || claimed == 0 {
		return err
	}
	request := s.request(channel, n)
	response, failure := s.Client.Once(ctx, request)
	if failure == nil && response.Status/100 != 2 {
		failure = fmt.Errorf("%s answered %d", request.Who, response.Status)
	}
	if failure == nil || n.Attempts+1 >= Attempts {
		_, err = s.DB.Exec(ctx, `DELETE FROM notices WHERE id = $1 AND channel = $2`, n.ID, channel)
	} else {
		_, err = s.DB.Exec(ctx, postpone, store.At(s.Now().Add(firstRetry<<n.Attempts)), n.Attempts+1, n.ID, channel)
	}
	return cmp.Or(failure, err)
}

func (s *Service) request(channel string, n queued) outbound.Attempt {
	header := map[string]string{"Content-Type": "application/json"}
	if channel == Telegram {
		var notice Notice
		_ = json.Unmarshal(n.Body, &notice) // Only Send writes it.
		text := []rune(notice.Text)
		// Without a parse_mode, Telegram shows the text as it is.
		body, _ := json.Marshal(map[string]string{"chat_id": s.Settings.TelegramChat, "text": string(text[:min(len(text), telegramRunes)])})
		return outbound.Attempt{
			Who: "Telegram", Method: http.MethodPost, Header: header, Body: body,
			URL: s.Settings.TelegramURL + "/bot" + s.Settings.TelegramToken + "/sendMessage",
		}
	}
	header["Webhook-Id"], header["Webhook-Timestamp"] = n.ID, strconv.FormatInt(s.Now().Unix(), 10)
	if key, _ := s.Settings.key(); len(key) > 0 { // ReadSettings has checked it.
		mac := hmac.New(sha256.New, key)
		mac.Write(slices.Concat([]byte(n.ID+"."+header["Webhook-Timestamp"]+"."), n.Body))
		header["Webhook-Signature"] = "v1," + base64.StdEncoding.EncodeToString(mac.Sum(nil))
	}
	return outbound.Attempt{Who: "The webhook", Method: http.MethodPost, URL: s.Settings.WebhookURL, Header: header, Body: n.Body}
}
