package desk

import (
	"context"
	"encoding/json"
	"fmt"

	"assay/internal/platform/fault"
	"assay/internal/trading/broker"
	"assay/internal/trading/feed"
	"assay/internal/trading/ledger"
)

// Line is where an account's prices come from, and for a live account where its orders go.
type Line struct {
	Name   string
	Feed   broker.Feed
	Quotes *feed.Quotes
	// Broker is nil for the providers.
	Broker broker.Broker

	// sealed is the credentials that it was made with.
	sealed string
}

// Line returns the line of an account that is not a replay. Call it outside any transaction.
func (d *Desk) Line(ctx context.Context, a *ledger.Account) (*Line, error) {
	if a.Mode() == ledger.Live {
		return d.connect(a)
	}
	if a.FeedAccount == "" {
		return d.providers, nil
	}
	source, err := ledger.Get(ctx, d.DB, a.FeedAccount)
	if err != nil {
		return nil, err
	}
	return d.connect(source)
}

func (d *Desk) connect(a *ledger.Account) (*Line, error) {
	if known, ok := d.lines.Load(a.ID); ok && known.(*Line).sealed == string(a.Secrets) {
		return known.(*Line), nil
	}
	c, err := d.Connection(a)
	if err != nil {
		return nil, err
	}
	b := d.Vendors[a.Broker].Connect(c)
	line := &Line{Name: a.Broker, Feed: b, Broker: b, Quotes: feed.Remember(b, brokerQuoteLife, d.Now), sealed: string(a.Secrets)}
	d.lines.Store(a.ID, line)
	return line, nil
}

// Connection returns how a live account's broker is reached.
func (d *Desk) Connection(a *ledger.Account) (broker.Connection, error) {
	c := broker.Connection{URL: a.URL, Sandbox: a.Sandbox, Tenants: a.Org != operatorsOrg, Now: d.Now, Client: d.Client}
	plain, err := d.Cipher.Open(nil, nil, a.Secrets, []byte(a.Workspace+" "+a.Name))
	if err != nil {
		return c, fault.Unavailable("wrong_secret_key", "The broker's credentials cannot be decrypted; restore ASSAY_SECRET_KEY, or give them again with configure_account.")
	}
	if err := json.Unmarshal(plain, &c.Secrets); err != nil {
		return c, fmt.Errorf("decode a broker's credentials: %w", err)
	}
	return c, nil
}

// operatorsOrg is the organisation of whoever runs the server, which may reach inside its network.
const operatorsOrg = "local"

// Seal encrypts a broker's credentials, so that they serve this account and no other.
func (d *Desk) Seal(a *ledger.Account, secrets broker.Secrets) {
	plain, _ := json.Marshal(secrets) // It holds only strings.
	a.Secrets = d.Cipher.Seal(nil, nil, plain, []byte(a.Workspace+" "+a.Name))
}
