// Package pdf reads the text of a PDF with its positions, and draws its pages.
//
// PDFium runs as WebAssembly, with no files, bounded memory and a time limit on
// each step, so that no document can harm or stall the process. The runtime is
// wazy, as wazero is five times slower when it must be able to stop a running call.
package pdf

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/klippa-app/go-pdfium"
	pdfiumerrors "github.com/klippa-app/go-pdfium/errors"
	webassembly "github.com/klippa-app/go-pdfium/experimental/wazy"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/samyfodil/wazy"
	"github.com/samyfodil/wazy/api"

	"assay/internal/extract/layout"
	"assay/internal/platform/fault"
)

const (
	// maxMemoryBytes bounds what one instance of PDFium can take, the file included.
	maxMemoryBytes = 384 << 20
	wasmPageBytes  = 64 << 10
	// maxInstances bounds the instances that run at once.
	maxInstances = 4
	// maxStepTime bounds opening a file, and reading or drawing one page.
	maxStepTime = 20 * time.Second
	// maxFileTime bounds reading all of a file.
	maxFileTime = 10 * time.Minute
)

// Engine runs PDFium. It is safe for concurrent use.
type Engine struct {
	cacheDir string
	// slots has a value for each running instance.
	slots chan struct{}

	mu    sync.Mutex
	cache wazy.CompilationCache
	pool  pdfium.Pool
}

// NewEngine returns an engine that compiles PDFium when first used, and keeps the result in cacheDir unless that is empty.
func NewEngine(cacheDir string) *Engine {
	return &Engine{cacheDir: cacheDir, slots: make(chan struct{}, min(runtime.GOMAXPROCS(0), maxInstances))}
}

func (e *Engine) start() (pdfium.Pool, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.pool != nil {
		return e.pool, nil
	}
	config := wazy.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | api.CoreFeatureExceptionHandling).
		WithMemoryLimitPages(maxMemoryBytes / wasmPageBytes).WithDebugInfoEnabled(false)
	var err error
	if e.cacheDir != "" && e.cache == nil {
		if e.cache, err = wazy.NewCompilationCacheWithDir(e.cacheDir); err != nil {
			return nil, fmt.Errorf("open the cache of the PDF engine: %w", err)
		}
	}
	if e.cache != nil {
		config = config.WithCompilationCache(e.cache)
	}
	e.pool, err = webassembly.Init(webassembly.Config{
		Context: withMemory(context.Background()), MaxTotal: -1, RuntimeConfig: config, FSConfig: wazy.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
	})
	if err != nil {
		return nil, fmt.Errorf("start the PDF engine: %w", err)
	}
	// Compiling leaves a large heap, which would otherwise set the size that the next may grow to.
	runtime.GC()
	return e.pool, nil
}

// Close waits for the work in hand, and frees the engine.
func (e *Engine) Close() {
	for range cap(e.slots) {
		e.slots <- struct{}{}
		defer func() { <-e.slots }()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	// Neither holds anything that closing could lose.
	if e.pool != nil {
		_ = e.pool.Close()
	}
	if e.cache != nil {
		_ = e.cache.Close(context.Background())
	}
	e.pool, e.cache = nil, nil
}

// session is one file open in an instance of its own.
type session struct {
	pdfium.Pdfium
	document references.FPDF_DOCUMENT
	pages    int
	// step gives the next step its full time.
	step func()
}

var errSlow = fault.Invalid("unreadable_file",
	"The PDF took longer to read than the limit of %v for a page or %v in all; print it to a new PDF.", maxStepTime, maxFileTime)

// acquire waits for the right to run an instance, which use gives back.
func (e *Engine) acquire(ctx context.Context) error {
	select {
	case e.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// use opens a file and does some work on it. The instance is killed if ctx ends or a step takes too long.
func (e *Engine) use(ctx context.Context, data []byte, work func(*session) error) (err error) {
	defer func() { <-e.slots }()
	pool, err := e.start()
	if err != nil {
		return err
	}
	instance, err := pool.GetInstanceWithContext(ctx)
	if err != nil {
		return fmt.Errorf("start an instance of the PDF engine: %w", err)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	watchdog := time.AfterFunc(maxStepTime, func() { cancel(errSlow) })
	killed := make(chan struct{})
	context.AfterFunc(ctx, func() {
		_ = instance.Kill() // It fails only if the instance is already gone.
		close(killed)
	})
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
		err = refusal(err, context.Cause(ctx))
		watchdog.Stop()
		cancel(nil)
		<-killed
	}()
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &data})
	if err != nil {
		return err
	}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: opened.Document})
	if err != nil {
		return err
	}
	if count.PageCount > layout.MaxPages {
		return layout.TooManyPages()
	}
	return work(&session{instance, opened.Document, count.PageCount, func() { watchdog.Reset(maxStepTime) }})
}

// refusal names the cause of a failure, which is stopped if the work was stopped.
func refusal(err, stopped error) error {
	_, named := errors.AsType[*fault.Error](err)
	switch {
	case err == nil || named:
		return err
	case stopped != nil:
		return stopped
	case errors.Is(err, pdfiumerrors.ErrPassword) || errors.Is(err, pdfiumerrors.ErrSecurity):
		return fault.Invalid("password_protected", "The PDF needs a password; save a copy without one.")
	case errors.Is(err, pdfiumerrors.ErrFormat) || errors.Is(err, pdfiumerrors.ErrPage):
		return layout.Damaged("PDF", err)
	}
	return fault.Invalid("unreadable_file", "The PDF is damaged, or expands to more than the limit of %d MB; print it to a new PDF.", maxMemoryBytes>>20).Because(err)
}

func (s *session) page(index int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: s.document, Index: index}}
}
