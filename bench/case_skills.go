package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"assay/internal/research/skill/catalogue"
)

const (
	catalogueSize = 1000
	agents        = 50
)

// timeSkills times the catalogue against a provider of its own on loopback.
func timeSkills(ctx context.Context, l *lab) ([]row, error) {
	var fetches atomic.Int64
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fetches.Add(1)
		fmt.Fprint(w, "["+strings.Repeat(`{"date": "2024-01-02", "value": 1234.5},`, 4999)+`{"date": "2024-01-03", "value": 1}]`)
	}))
	defer provider.Close()
	in, err := l.install(ctx, sqlite)
	if err != nil {
		return nil, err
	}
	c, err := in.serve(ctx, "admin", "ASSAY_OFFLINE=false", "ASSAY_SKILL_HOSTS="+provider.Listener.Addr().String())
	if err != nil {
		return nil, err
	}
	questions, err := c.fillCatalogue(ctx, provider.URL)
	if err != nil {
		return nil, err
	}

	series := object{"skill_id": "bench.s0"}
	var all errgroup.Group
	for range agents {
		all.Go(func() error {
			ran, err := decode[struct{ State string }](c.tool(ctx, "run_skill", series))
			if err == nil && ran.State != "succeeded" {
				err = fmt.Errorf("a run is %s", ran.State)
			}
			return err
		})
	}
	if err := all.Wait(); err != nil {
		return nil, err
	}
	timed := func(tool string, arguments func(round int) object) trial {
		return func(round int) (float64, error) {
			r, err := c.tool(ctx, tool, arguments(round))
			return r.seconds, err
		}
	}
	seconds, err := sampleInTurn(200,
		timed("search_skills", func(round int) object { return object{"query": questions[round%len(questions)]} }),
		timed("run_skill", func(int) object { return series }))
	if err != nil {
		return nil, err
	}
	return []row{
		alone(fmt.Sprintf("`search_skills` among %d skills, MCP call", catalogueSize), duration, seconds[0], atMost(0.001)),
		alone("A cached `run_skill` of 5,000 rows, MCP call", duration, seconds[1], atMost(0.005)),
		alone(fmt.Sprintf("Fetches when %d agents ask for one series at once", agents), digits, float64(fetches.Load()), atMost(1)),
	}, nil
}

// fillCatalogue publishes skills with the built-in ones' words, so that every
// word is common and a search has the most to rank. It returns their questions.
func (c client) fillCatalogue(ctx context.Context, url string) (questions []string, err error) {
	listed, err := decode[struct{ Total int }](c.rest(ctx, "search_skills", object{}))
	builtIn := catalogue.Manifests()
	for i := 0; err == nil && i < catalogueSize-listed.Total; i++ {
		like := builtIn[i%len(builtIn)]
		questions = append(questions, like.Questions[i%len(like.Questions)])
		_, err = c.rest(ctx, "publish_skill", object{"manifest": object{
			"id": fmt.Sprint("bench.s", i), "summary": like.Summary, "description": like.Description, "keywords": like.Keywords, "questions": like.Questions,
			"asset_classes": like.AssetClasses, "intents": like.Intents, "provider": object{"name": "bench"},
			"columns": []object{{"name": "date", "type": "date"}, {"name": "value", "type": "number"}},
			"sources": []object{{"steps": []object{{"url": url + "/series", "map": ".[]"}}}},
		}})
	}
	return questions, err
}
