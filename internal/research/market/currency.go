package market

import "assay/internal/platform/fault"

// OneCurrency refuses series that state different currencies, whose money cannot be added up or compared.
func OneCurrency(field string, refs []Ref) error {
	var first Ref
	for _, ref := range refs {
		switch {
		case first.Currency == "":
			first = ref
		case ref.Currency != "" && ref.Currency != first.Currency:
			return fault.Invalid("mixed_currencies", "%s is in %s and %s in %s, and nothing is converted; use symbols of one currency.",
				first.Symbol, first.Currency, ref.Symbol, ref.Currency).At(field)
		}
	}
	return nil
}
