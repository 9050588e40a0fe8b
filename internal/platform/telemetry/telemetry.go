// Package telemetry sends OpenTelemetry traces of calls and runs to a collector.
//
// A span names who did what and how it ended. It never holds arguments, results, keys or links.
package telemetry

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"assay/internal/platform/audit"
	"assay/internal/platform/fault"
	"assay/internal/platform/run"
)

// Tracer makes spans.
type Tracer struct {
	provider *sdk.TracerProvider
	tracer   trace.Tracer
}

// New returns a tracer that posts OTLP over HTTP to a URL, in the background. The
// SDK takes its headers, its sampler and more attributes from the usual OTEL_ variables.
func New(ctx context.Context, url, version string, log *slog.Logger) (*Tracer, error) {
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(url))
	if err != nil {
		return nil, fmt.Errorf("set up traces: %w", err)
	}
	process, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "assay"), attribute.String("service.version", version)), resource.WithHost(), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("set up traces: %w", err)
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("could not send traces", "error", err) }))
	provider := sdk.NewTracerProvider(sdk.WithBatcher(exporter), sdk.WithResource(process))
	return &Tracer{provider: provider, tracer: provider.Tracer("assay")}, nil
}

// Close sends the spans that are left.
func (t *Tracer) Close(ctx context.Context) error { return t.provider.Shutdown(ctx) }

// Continue puts a request's calls in the trace that its traceparent header names.
func (t *Tracer) Continue(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(w, r.WithContext(propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))))
	})
}

// Call begins the span of a call. The function returned ends it.
func (t *Tracer) Call(ctx context.Context, verb string) (context.Context, func(*audit.Event)) {
	ctx, span := t.tracer.Start(ctx, verb, trace.WithSpanKind(trace.SpanKindServer))
	return ctx, func(e *audit.Event) {
		span.SetAttributes(
			attribute.String("assay.org", e.Org), attribute.String("assay.workspace_id", string(e.WorkspaceID)),
			attribute.String("assay.session_id", string(e.SessionID)), attribute.String("assay.event_id", e.ID),
			attribute.String("assay.surface", e.Surface), attribute.Int("assay.status_code", e.StatusCode))
		if e.StatusCode >= http.StatusInternalServerError {
			span.SetStatus(codes.Error, "")
		}
		span.End()
	}
}

// Origin implements run.Tracer.
func (t *Tracer) Origin(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier["traceparent"]
}

// Attempt implements run.Tracer.
func (t *Tracer) Attempt(ctx context.Context, origin, kind string, job *run.Job) (context.Context, func(error)) {
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": origin})
	ctx, span := t.tracer.Start(ctx, "run "+kind, trace.WithAttributes(attribute.String("assay.org", job.Call.Org), attribute.String("assay.run_id", job.ID)))
	return ctx, func(err error) {
		if err != nil {
			span.SetStatus(codes.Error, fault.Code(err))
		}
		span.End()
	}
}
