package alpaca

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"assay/internal/platform/fault"
	"assay/internal/trading/broker"
)

const (
	// pageOrders is the most that Alpaca lists at once, and closedOrders how many that have ended are looked through.
	pageOrders   = 500
	closedOrders = 100
	// fewOrders is how many are asked after one by one, since that takes no more requests than the two lists.
	fewOrders = 2
	// mostPages bounds any list.
	mostPages = 100
)

// Orders implements broker.Broker.
func (c *client) Orders(ctx context.Context, open []broker.Order, all bool) (reports []broker.Report, err error) {
	if all || len(open) > fewOrders {
		listed, err := c.list(ctx)
		if err != nil {
			return nil, err
		}
		if reports, err = c.standing(ctx, listed); err != nil {
			return nil, err
		}
	}
	for _, o := range open {
		if slices.ContainsFunc(reports, func(r broker.Report) bool { return r.ID == o.ID || r.BrokerID == o.BrokerID }) {
			continue
		}
		found, err := c.find(ctx, o)
		if err != nil && fault.Code(err) != "not_found" {
			return nil, err
		}
		reports = append(reports, found...)
	}
	return reports, nil
}

// list returns every open order, and then the latest that have ended, so that one which ends meanwhile is not missed.
func (c *client) list(ctx context.Context) (listed []order, err error) {
	query := url.Values{"status": {"open"}, "nested": {"true"}, "limit": {strconv.Itoa(pageOrders)}}
	for range mostPages {
		var page []order
		if err := c.call(ctx, c.trading, http.MethodGet, "/v2/orders", query, nil, &page); err != nil {
			return nil, err
		}
		switch listed = append(listed, page...); {
		case query.Get("status") == "closed":
			return listed, nil
		case len(page) == pageOrders:
			query.Set("before_order_id", page[len(page)-1].ID)
		default:
			query = url.Values{"status": {"closed"}, "nested": {"true"}, "limit": {strconv.Itoa(closedOrders)}}
		}
	}
	return nil, c.Incomplete("end to its orders")
}

// standing reports on a list of orders. A replacement counts only once the order before it is known to be replaced, since that may be filled first.
func (c *client) standing(ctx context.Context, listed []order) (reports []broker.Report, err error) {
	unreplaced := map[string]bool{}
	for _, o := range listed {
		unreplaced[o.ID] = o.Status != "replaced"
	}
	for _, o := range listed {
		if unreplaced[o.Replaces] {
			continue
		}
		if err := c.rename(ctx, &o); err != nil {
			return nil, err
		}
		reports = append(reports, o.reports()...)
	}
	return reports, nil
}

// rename gives the id of the first of its line to a replacement that Assay did not name, and so too to its legs.
// Alpaca makes one of an order that outlasts a split or a dividend.
func (c *client) rename(ctx context.Context, o *order) (err error) {
	for before, n := o.Replaces, 0; before != "" && !o.named() && n < mostReplacements && err == nil; n++ {
		o.ID = before
		before, err = c.replaced.Get(before, c.Now(), func() (string, error) {
			earlier, err := c.get(ctx, before)
			return earlier.Replaces, err
		})
	}
	for i := 0; i < len(o.Legs) && err == nil; i++ {
		err = c.rename(ctx, &o.Legs[i])
	}
	return err
}

func (c *client) find(ctx context.Context, o broker.Order) ([]broker.Report, error) {
	id := o.BrokerID
	if id == "" {
		var named order
		if err := c.call(ctx, c.trading, http.MethodGet, "/v2/orders:by_client_order_id", url.Values{"client_order_id": {clientID(o)}}, nil, &named); err != nil {
			return nil, err
		} else if id = named.ID; id == "" {
			return nil, c.Incomplete("order")
		}
	}
	found, err := c.latest(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case found.ID == "":
		return nil, c.Incomplete("order")
	case len(found.Legs) > 0:
		return c.standing(ctx, []order{found})
	case o.BrokerID == "" && o.Partner != "":
		return nil, c.Incomplete("legs")
	}
	return []broker.Report{found.report(o.ID)}, nil
}
