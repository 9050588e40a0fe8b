package brokertest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"assay/internal/engine/series"
	"assay/internal/platform/verb"
	"assay/internal/trading/broker"
	"assay/internal/trading/money"
)

// The credentials that every stand-in takes. Kite's session is given for RequestToken.
const (
	Key          = "stand-in-key"
	Secret       = "stand-in-secret"
	RequestToken = "stand-in-request-token"
)

// Server is a vendor's API over an exchange, on loopback.
type Server struct {
	*Exchange
	*httptest.Server
	// Listed holds the instruments that the vendor has.
	Listed []broker.Instrument

	routes *http.ServeMux
	// refuse answers with a failure in the vendor's own form.
	refuse func(w http.ResponseWriter, status int, message string)

	mu       sync.Mutex
	faults   []Fault
	requests []Request
	watchers []func(r *http.Request, body []byte)
	// signedOut refuses the credentials.
	signedOut bool
}

// Request is one that a server has had.
type Request struct {
	// Action is place, modify or cancel, or else the path.
	Action string
	At     time.Time
}

// Fault is what goes wrong with the next request for an action.
type Fault struct {
	Action string
	// Acts says that the broker carries the request out first.
	Acts bool
	// Then answers in its place.
	Then func(s *Server, w http.ResponseWriter, r *http.Request)
}

// Status returns a Fault's answer with a status.
func Status(status int) func(*Server, http.ResponseWriter, *http.Request) {
	return func(s *Server, w http.ResponseWriter, _ *http.Request) { s.refuse(w, status, http.StatusText(status)) }
}

// Drop is a Fault's answer that closes the connection.
func Drop(*Server, http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// Garble is a Fault's answer that is a success, and a page from some gateway.
func Garble(_ *Server, w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<html>") }

// Inject makes one request go wrong.
func (s *Server) Inject(f Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, f)
}

// Watch has a function given each later request before it is served.
func (s *Server) Watch(watcher func(r *http.Request, body []byte)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchers = append(s.watchers, watcher)
}

// SignOut makes the server refuse its credentials, or take them again.
func (s *Server) SignOut(out bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.signedOut = out
}

func (s *Server) isSignedOut() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.signedOut
}

// Requests returns the requests so far for an action, or all of them.
func (s *Server) Requests(action string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool { return action != "" && r.Action != action })
}

func actionOf(r *http.Request) string {
	path := r.URL.Path
	switch orders := strings.Contains(path, "/orders"); {
	case orders && r.Method == http.MethodPost, strings.HasSuffix(path, "placeorder"):
		return "place"
	case orders && r.Method == http.MethodDelete, strings.HasSuffix(path, "cancelorder"):
		return "cancel"
	case orders && r.Method != http.MethodGet, strings.HasSuffix(path, "modifyorder"):
		return "modify"
	}
	return path
}

func newServer(e *Exchange, listed []broker.Instrument, refuse func(http.ResponseWriter, int, string)) *Server {
	s := &Server{Exchange: e, Listed: listed, routes: http.NewServeMux(), refuse: refuse}
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // A request that breaks off is served as far as it came.
	r.Body = io.NopCloser(bytes.NewReader(body))
	var fault Fault
	s.mu.Lock()
	watchers := s.watchers
	s.requests = append(s.requests, Request{actionOf(r), time.Now()})
	if i := slices.IndexFunc(s.faults, func(f Fault) bool { return f.Action == actionOf(r) }); i >= 0 {
		fault, s.faults = s.faults[i], slices.Delete(slices.Clone(s.faults), i, i+1)
	}
	s.mu.Unlock()
	for _, watch := range watchers {
		watch(r, body)
	}
	if fault.Then == nil {
		s.routes.ServeHTTP(w, r)
		return
	}
	if fault.Acts {
		s.routes.ServeHTTP(httptest.NewRecorder(), r)
	}
	fault.Then(s, w, r)
}

type object = map[string]any

// failure is a handler's refusal.
type failure struct {
	status  int
	message string
}

// handle adds a route whose answer is JSON, text, a failure, or nil for none. It runs with the exchange locked.
func (s *Server) handle(pattern string, answer func(state *State, r *http.Request) any) {
	s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		var reply any
		s.Do(func(state *State) { reply = answer(state, r) })
		switch reply := reply.(type) {
		case nil:
			w.WriteHeader(http.StatusNoContent)
		case failure:
			s.refuse(w, reply.status, reply.message)
		case string:
			_, _ = io.WriteString(w, reply)
		default:
			write(w, http.StatusOK, reply)
		}
	})
}

func write(w http.ResponseWriter, status int, reply any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(reply) // A client that has gone has been dealt with by its test.
}

// lookUp returns the first listed instrument that meets a condition.
func (s *Server) lookUp(is func(broker.Instrument) bool) (broker.Instrument, bool) {
	if i := slices.IndexFunc(s.Listed, is); i >= 0 {
		return s.Listed[i], true
	}
	return broker.Instrument{}, false
}

func number(d money.Decimal) money.Number { return money.Number{Decimal: d} }

func decimal(text string) money.Decimal {
	d, _ := money.Parse(text) // What is absent is zero.
	return d
}

// Candles returns an instrument's bars in a span, up to 400 days back and up to now. The latest closes at its
// present price, and each one before is lower by a thousandth of that, with every third a further five lower.
func (s *Server) Candles(state *State, i broker.Instrument, interval series.Interval, from, to time.Time) (candles []broker.Candle) {
	hours, now := broker.Hours(i.Exchange), s.Now()
	var starts []time.Time
	for session := hours.Next(now.AddDate(0, 0, -400)); session.Open.Before(now); session = hours.Next(session.Close) {
		if verb.DayOf(session.Open) == state.Holiday {
			continue
		}
		if !interval.Intraday() {
			day := session.Open.In(hours.Zone())
			starts = append(starts, time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, hours.Zone()))
		}
		for at := session.Open; interval.Intraday() && now.Sub(at) < 7*24*time.Hour && at.Before(session.Close) && at.Before(now); at = at.Add(time.Duration(interval.Seconds()) * time.Second) {
			starts = append(starts, at)
		}
	}
	starts = starts[max(len(starts)-800, 0):]
	for n, start := range starts {
		back := int64(len(starts) - 1 - n)
		price := func(more int64) money.Number {
			return number(state.Prices[i.Key].Mul(money.New(1000-back-5*(back%3/2)+more, -3)))
		}
		if !start.Before(from) && !start.After(to) {
			candles = append(candles, broker.Candle{Start: start, Open: price(-1), High: price(2), Low: price(-3), Close: price(0), Volume: number(money.Int(1000))})
		}
	}
	return candles
}

// intervalNamed reads an interval as any of the vendors writes it.
func intervalNamed(name string) series.Interval {
	name = strings.NewReplacer("minute", "m", "Min", "m", "Hour", "h", "Day", "d", "day", "d", "D", "d").Replace(name)
	if len(name) == 1 {
		name = "1" + name
	}
	interval, _ := series.ParseInterval(name) // An adapter sends only those of its table.
	return interval
}
