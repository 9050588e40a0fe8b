// Package monitor serves what an operator watches: health, readiness, metrics and a log of calls.
package monitor

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"assay/internal/platform/access"
	"assay/internal/platform/audit"
	"assay/internal/platform/fault"
	"assay/internal/platform/identity"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
	"assay/internal/surface/door"
)

// readyLimit is how long the database may take to answer a readiness check.
const readyLimit = 2 * time.Second

type monitor struct {
	door *door.Door
	// byOrg holds the metrics labelled by organisation, and server those about the whole process.
	byOrg, server *prometheus.Registry
	calls         *prometheus.CounterVec
	durations     *prometheus.HistogramVec
}

// Mount adds /healthz, /readyz and /metrics, and has the dispatcher report each call. Call it before serving.
func Mount(mux *http.ServeMux, d *door.Door, version string) {
	m := &monitor{
		door: d, byOrg: prometheus.NewRegistry(), server: prometheus.NewRegistry(),
		calls: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "assay_calls_total", Help: "Calls, refused ones too.",
		}, []string{"org", "verb", "surface", "status"}),
		durations: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "assay_call_duration_seconds", Help: "Time that a verb took, before its audit event was written.",
			Buckets: prometheus.ExponentialBuckets(0.00025, 4, 10),
		}, []string{"verb"}),
	}
	m.byOrg.MustRegister(m.calls, prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "assay_build_info", Help: "The version that is running.", ConstLabels: prometheus.Labels{"version": version},
	}, func() float64 { return 1 }))
	m.server.MustRegister(m.durations, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "assay_requests_in_flight", Help: "HTTP requests being served.",
		}, func() float64 { return float64(d.InFlight()) }))
	d.Dispatcher.Observe = m.observe

	// Probes come by address and without a key, so they skip the door's checks of both.
	mux.HandleFunc("/healthz", func(w http.ResponseWriter, r *http.Request) { m.probe(w, r, "/healthz", nil) })
	mux.HandleFunc("/readyz", func(w http.ResponseWriter, r *http.Request) { m.probe(w, r, "/readyz", m.ready) })
	mux.HandleFunc("/metrics", m.serveMetrics)
}

func (m *monitor) observe(e *audit.Event) {
	m.calls.WithLabelValues(e.Org, e.Verb, e.Surface, strconv.Itoa(e.StatusCode)).Inc()
	if e.Duration > 0 {
		m.durations.WithLabelValues(e.Verb).Observe(float64(e.Duration) / 1e6)
	}
	if log := m.door.Dispatcher.Log; log.Enabled(context.Background(), slog.LevelDebug) {
		log.Debug("call", "verb", e.Verb, "surface", e.Surface, "status", e.StatusCode, "duration_ms", float64(e.Duration)/1e3,
			"org", e.Org, "key_id", e.CallerKeyID, "request_id", string(access.WithoutKeys([]byte(e.RequestID))))
	}
}

func (m *monitor) probe(w http.ResponseWriter, r *http.Request, path string, check func(context.Context) string) {
	visit := m.door.Visit(w, r, verb.REST, "", path)
	if !visit.Pass(visit.URL) {
		return
	}
	status, state := http.StatusOK, "ok"
	if check != nil {
		if problem := check(r.Context()); problem != "" {
			status, state = http.StatusServiceUnavailable, problem
		}
	}
	visit.Write(status, "application/json", []byte(`{"status":"`+state+`"}`))
}

// ready returns why the server should get no calls, or "".
func (m *monitor) ready(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, readyLimit)
	defer cancel()
	db := m.door.Dispatcher.DB
	if m.door.Closed() {
		return "draining"
	}
	if db.CheckRoom(ctx) != nil {
		return "disk_full"
	}
	if _, err := store.Select[string](ctx, db, `SELECT name FROM organisations LIMIT 1`); err != nil {
		return "database_unavailable"
	}
	return ""
}

// serveMetrics shows a key its own organisation's calls. The whole server's
// numbers would tell one tenant about the others, so they are for the operator's own organisation.
func (m *monitor) serveMetrics(w http.ResponseWriter, r *http.Request) {
	visit := m.door.Visit(w, r, verb.REST, "", "/metrics")
	if !visit.Pass(visit.URL, visit.Site, visit.Key, func() error { return visit.Method(http.MethodGet) }) {
		return
	}
	caller := visit.Caller
	if caller.Token {
		visit.Refuse(fault.Forbidden("token_not_allowed", "Metrics are read with a key, not an OAuth token."))
		return
	}
	confined := caller.SeesOnlyDocuments() || len(caller.Workspaces) > 0
	operator := caller.Org == identity.LocalOrg && !confined
	sources := prometheus.Gatherers{m.byOrg}
	if operator {
		sources = append(sources, m.server)
	}
	families, err := sources.Gather()
	var out bytes.Buffer
	for _, family := range families {
		family.Metric = slices.DeleteFunc(family.Metric, func(metric *dto.Metric) bool {
			return !operator && slices.ContainsFunc(metric.GetLabel(), func(label *dto.LabelPair) bool {
				return label.GetName() == "org" && (confined || label.GetValue() != caller.Org)
			})
		})
		if err == nil && len(family.Metric) > 0 {
			_, err = expfmt.MetricFamilyToText(&out, family)
		}
	}
	if visit.Pass(func() error { return err }) {
		visit.Write(http.StatusOK, string(expfmt.NewFormat(expfmt.TypeTextPlain)), out.Bytes())
	}
}
