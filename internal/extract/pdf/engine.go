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
	"runtime/debug"
	"sync"

	"github.com/klippa-app/go-pdfium"
	webassembly "github.com/klippa-app/go-pdfium/experimental/wazy"
	"github.com/samyfodil/wazy"
	"github.com/samyfodil/wazy/api"
	"golang.org/x/sync/semaphore"
)

// maxInstances bounds the instances that run at once.
const maxInstances = 4

// Engine runs PDFium. It is safe for concurrent use.
type Engine struct {
	cacheDir string
	// slots counts the running instances, up to width, and large those with more memory, up to one.
	slots, large *semaphore.Weighted
	width        int

	mu    sync.Mutex
	cache wazy.CompilationCache
	pool  pdfium.Pool
	// next is the memory of the instance that is being made.
	next *memory
}

// NewEngine returns an engine that compiles PDFium when first used, and keeps the result in cacheDir unless that is empty.
func NewEngine(cacheDir string) *Engine {
	width := min(runtime.GOMAXPROCS(0), maxInstances)
	return &Engine{cacheDir: cacheDir, slots: semaphore.NewWeighted(int64(width)), large: semaphore.NewWeighted(1), width: width}
}

// instance returns a new instance of PDFium that runs in some memory.
func (e *Engine) instance(ctx context.Context, m *memory) (pdfium.Pdfium, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.pool == nil {
		if err := e.start(); err != nil {
			return nil, err
		}
	}
	e.next = m
	instance, err := e.pool.GetInstanceWithContext(ctx)
	if e.next = nil; err != nil {
		return nil, fmt.Errorf("start an instance of the PDF engine: %w", err)
	}
	return instance, nil
}

func (e *Engine) start() (err error) {
	config := wazy.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2 | api.CoreFeatureExceptionHandling).
		WithDebugInfoEnabled(false)
	if e.cacheDir != "" && e.cache == nil {
		if e.cache, err = wazy.NewCompilationCacheWithDir(e.cacheDir); err != nil {
			return fmt.Errorf("open the cache of the PDF engine: %w", err)
		}
	}
	if e.cache != nil {
		config = config.WithCompilationCache(e.cache)
	}
	e.pool, err = webassembly.Init(webassembly.Config{
		Context:  withMemory(context.Background(), func() *memory { return e.next }),
		MaxTotal: -1, RuntimeConfig: config, FSConfig: wazy.NewFSConfig(), Stdout: io.Discard, Stderr: io.Discard,
	})
	if err != nil {
		return fmt.Errorf("start the PDF engine: %w", err)
	}
	// Compiling leaves a large heap, which would otherwise set the size that the next may grow to.
	debug.FreeOSMemory()
	return nil
}

// Close waits for the work in hand, and frees the engine.
func (e *Engine) Close() {
	_ = e.slots.Acquire(context.Background(), int64(e.width)) // It fails only when its context ends.
	defer e.slots.Release(int64(e.width))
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

// withRoom takes a slot and makes an attempt with little memory. If that runs out, it makes another with much.
func (e *Engine) withRoom(ctx context.Context, attempt func(limit uint64) error) error {
	if err := e.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.slots.Release(1)
	if err := attempt(smallBytes); !errors.Is(err, errExhausted) {
		return err
	}
	if err := e.large.Acquire(ctx, 1); err != nil {
		return err
	}
	defer e.large.Release(1)
	// The memory of the instances that have ended would otherwise stay beside the new one's.
	debug.FreeOSMemory()
	return attempt(largeBytes)
}
