package spec

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// unit is what a number measures, which decides how else it may be written and which slips are likely.
type unit uint8

const (
	plain unit = iota
	// fraction may be written as a percentage.
	fraction
	// gain is a fraction that must be written as a percentage above 100%.
	gain
	basisPoints
)

// leastBasisPoints is below any real cost, and above a usual one written as a fraction.
const leastBasisPoints = 0.01

var (
	decimal    = regexp.MustCompile(`^[-+]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][-+]?\d+)?$`)
	identifier = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)
)

// parseNumber reads a finite decimal number. It takes no comma, which is a
// decimal mark to some and a separator of thousands to others.
func parseNumber(text string) (float64, bool) {
	if text = strings.TrimSpace(text); !decimal.MatchString(text) {
		return 0, false
	}
	v, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	if v == 0 {
		return 0, err == nil // Minus zero would hash differently.
	}
	return v, err == nil
}

// parsePercent reads "7%" as the very number that 0.07 is, by moving the point and not by dividing.
func parsePercent(text string) (float64, bool) {
	digits, found := strings.CutSuffix(strings.TrimSpace(text), "%")
	if !found {
		return 0, false
	}
	return parseNumber(strings.TrimSpace(digits) + "e-2")
}

// asPercent is the inverse of parsePercent, for a number above 1.
func asPercent(v float64) string {
	whole, part, _ := strings.Cut(strconv.FormatFloat(v, 'f', -1, 64), ".")
	part += "00"
	return strings.TrimSuffix(whole+part[:2]+"."+strings.TrimRight(part[2:], "0"), ".") + "%"
}

// hundredth writes what a percentage is as a fraction, without the noise of a division.
func hundredth(v float64) string { return strconv.FormatFloat(v/100, 'g', 12, 64) }

// number reads a number in a unit, and reports whether it could.
func (p *parser) number(n node, path string, u unit) (float64, bool) {
	if v, ok := parsePercent(n.text); ok && (u == fraction || u == gain) {
		return v, true
	}
	v, ok := parseNumber(n.text)
	switch {
	case !ok:
		p.reject(path, fmt.Sprintf("%s is not a number.", n), [...]string{
			plain:       "Write digits without separators or units, such as 20 or 100000.",
			fraction:    "Write a fraction with a decimal point: 0.05 is 5%.",
			gain:        "Write a fraction with a decimal point: 0.15 is 15%.",
			basisPoints: "Write a number of basis points: 5 is 0.05%.",
		}[u])
	case u == gain && v > 1:
		p.reject(path, fmt.Sprintf("%g would be a gain of %s.", v, asPercent(v)),
			fmt.Sprintf("Write %s for %g%%, or %q if you mean that much.", hundredth(v), v, asPercent(v)))
	case u == basisPoints && 0 < v && v < leastBasisPoints:
		p.reject(path, fmt.Sprintf("%g basis points is next to nothing, and looks like a fraction.", v),
			fmt.Sprintf("Write %.6g for %.6g%%, or 0 for no cost.", v*1e4, v*100))
	default:
		return v, true
	}
	return 0, false
}

func number(into *float64, u unit) value {
	schema := func() object {
		s := object{"type": "number", "minimum": 0}
		if *into != 0 {
			s["default"] = *into
		}
		return s
	}
	return scalar(schema, "0.5", func(p *parser, n node, path string) {
		if v, ok := p.number(n, path, u); ok {
			*into = v
		}
	})
}

func numberOrParam(into *Number, u unit) value {
	schema := func() object { return object{"type": []string{"number", "string"}, "minimum": 0} }
	return scalar(schema, `a number, or the name of one in params`, func(p *parser, n node, path string) {
		if name := strings.TrimSpace(n.text); identifier.MatchString(name) && name != "true" && name != "false" {
			into.Param = name
			p.references = append(p.references, reference{path, name})
		} else {
			into.Value, _ = p.number(n, path, u)
		}
	})
}

// reference is a field that holds a parameter's name.
type reference struct{ path, param string }

// surelyPercent is the size from which a weight is taken for a percentage, unless the limit on gross exposure allows it.
const surelyPercent = 5

// slips refuses numbers that the engine would accept and quietly do the wrong thing with.
func (p *parser) slips(s *Spec) {
	weight := func(path string, v float64) {
		if size := math.Abs(v); size >= surelyPercent && size > s.Risk.MaxGross {
			p.reject(path, fmt.Sprintf("%g would be %g times equity.", v, size), fmt.Sprintf("Write %s for %g%%.", hundredth(v), v))
		}
	}
	weight(root+".risk.max_name_weight", s.Risk.MaxNameWeight)
	weight(root+".risk.max_net", s.Risk.MaxNet)
	if s.Allocate != nil {
		for _, symbol := range s.Allocate.symbols() {
			w := s.Allocate.Weights[symbol]
			weight(join(root+".allocate.weights", symbol), w.Value+s.Params[w.Formula])
		}
	}
	if s.Signals != nil {
		rules := string(compact(s.Signals))
		for _, name := range []string{"stop_loss", "take_profit", "trailing_stop", "max_bars", "max_positions"} {
			if _, set := s.Params[name]; set && !strings.Contains(rules, name) && !p.excused(join(root+".signals", name)) {
				p.faults.Add(join(root+".params", name), "A parameter does nothing until a rule names it.", fmt.Sprintf("Add %q: %q to signals.", name, name))
			}
		}
		const path = root + ".signals.take_profit"
		if name := s.Signals.TakeProfit.Param; s.Params[name] > 1 && !p.excused(path) {
			v := s.Params[name]
			p.reject(path, fmt.Sprintf("%s is %g, which would be a gain of %s.", name, v, asPercent(v)),
				fmt.Sprintf("Set %s to %s for %g%%, or write %q here if you mean that much.", name, hundredth(v), v, asPercent(v)))
		}
	}
	switch v, path := s.Risk.MaxDrawdown, root+".risk.max_drawdown"; {
	case v < 0:
		p.reject(path, "A limit on drawdown is written without a minus sign.", "Write a fraction of the peak: 0.2 is 20%.")
	case v > 1:
		p.reject(path, fmt.Sprintf("%g would be a fall of %s.", v, asPercent(v)), fmt.Sprintf("Write %s for %g%%.", hundredth(v), v))
	}
}
