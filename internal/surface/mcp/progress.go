package mcp

import (
	"context"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// repeatEvery is how often unchanged progress is sent again, which keeps a client from timing out.
const repeatEvery = 5 * time.Second

// progressTo returns a function that notifies the client, or nil if it sent no progress token.
func progressTo(ctx context.Context, req *sdk.CallToolRequest) func(done, total int64, message string) {
	token := req.Params.GetProgressToken()
	if token == nil {
		return nil
	}
	var mu sync.Mutex
	var last sdk.ProgressNotificationParams
	var sentAt time.Time
	return func(done, total int64, message string) {
		mu.Lock()
		defer mu.Unlock()
		next := sdk.ProgressNotificationParams{ProgressToken: token, Progress: float64(done), Total: float64(total), Message: message}
		if !sentAt.IsZero() && next.Progress <= last.Progress {
			if message == last.Message && time.Since(sentAt) < repeatEvery {
				return
			}
			next.Progress = last.Progress + 0.001 // The protocol requires each value to exceed the last.
		}
		last, sentAt = next, time.Now()
		_ = req.Session.NotifyProgress(ctx, &next) // The result reports a client that has gone.
	}
}
