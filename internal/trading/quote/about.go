package quote

import (
	"context"

	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
)

type version struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type constants struct {
	Exchanges  []string           `json:"exchanges"`
	Products   []string           `json:"products"`
	PriceTypes []broker.PriceType `json:"price_types"`
	Actions    []broker.Side      `json:"actions"`
}

// AboutVerbs returns the verbs that describe this program.
func AboutVerbs(number string) []verb.Verb {
	return []verb.Verb{
		fixed("get_version", "Read the version", "Return Assay's version.", version{"assay", number}),
		fixed("validate_order_constants", "List order constants", "List the exchanges, products, price types and actions that an order may name. A broker may take fewer.", constants{
			broker.Exchanges, []string{broker.Delivery, broker.Intraday, broker.Overnight},
			[]broker.PriceType{broker.Market, broker.Limit, broker.StopLimit, broker.StopMarket}, []broker.Side{broker.Buy, broker.Sell},
		}),
	}
}

type anyAccount struct {
	AccountID string `json:"account_id" max:"200" doc:"Ignored."`
}

func fixed[Out any](name, title, summary string, reply Out) verb.Verb {
	spec := Reading(name, title, summary)
	spec.Fetches = false
	return verb.New(spec, func(context.Context, *verb.Call, anyAccount) (Out, error) { return reply, nil })
}
