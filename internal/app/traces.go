package app

import (
	"context"
	"net/url"
	"strings"

	"assay/internal/platform/telemetry"
)

// tracesURL returns where OpenTelemetry's own variables say that traces go, or "" for nowhere.
func (r *settingsReader) tracesURL() string {
	name, path := "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", ""
	if r.text(name) == "" {
		name, path = "OTEL_EXPORTER_OTLP_ENDPOINT", "/v1/traces"
	}
	// Those variables are often set for other programs, so they alone send nothing anywhere.
	if !r.flag("ASSAY_TRACES") {
		return ""
	}
	if u, err := url.Parse(r.text(name)); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		r.fail(name, "must be a collector's URL, such as http://localhost:4318, since ASSAY_TRACES is on")
	}
	return strings.TrimRight(r.text(name), "/") + path
}

func (a *App) wireTraces(ctx context.Context) (err error) {
	if a.settings.TracesURL == "" {
		return nil
	}
	if a.tracer, err = telemetry.New(ctx, a.settings.TracesURL, Version, a.log); err == nil {
		a.dispatcher.Trace, a.runs.Tracer = a.tracer.Call, a.tracer
	}
	return err
}
