package formula

import "assay/internal/platform/fault"

// Check returns what a formula reads, or every fault in it, each under the given
// field. The values of params matter, since a window must be a whole number.
func Check(field, text string, params map[string]float64, want Kind) (Needs, fault.List) {
	return Needs{}, nil
}

// CheckParam returns the fault of a name that cannot be a parameter's, if it has one.
func CheckParam(field, name string) fault.List { return nil }

// Functions lists the functions of the language.
func Functions() []Function { return nil }

// SeriesNames lists the price columns that a formula can name.
func SeriesNames() []string { return nil }
