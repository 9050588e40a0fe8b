package main

import (
	"context"
	"fmt"
	"net/url"
	"strings"
)

// storedFacts is how many facts the workspace is filled with, at scale 1.
const storedFacts = 1_000_000

// timeFacts stores the sample filings again and again, those of each round under one company's name.
func timeFacts(ctx context.Context, l *lab) (rows []row, err error) {
	annual, err := l.filings("html/*10k*.html.gz")
	if err != nil {
		return nil, err
	}
	for _, db := range l.databases() {
		in, err := l.install(ctx, db)
		if err != nil {
			return nil, err
		}
		c, err := in.serve(ctx, "analyst", "ASSAY_MCP_TOOLS=all")
		if err != nil {
			return nil, err
		}
		workspace, err := c.defaultWorkspace(ctx)
		firms, facts := 0, 0
		for ; err == nil && facts < int(storedFacts*l.scale); firms++ {
			var read ingested
			read, _, err = c.ingest(ctx, workspace, annual[firms%len(annual)], firm(firms), url.Values{"entity": {firm(firms)}})
			facts += read.Facts
		}
		if err != nil {
			return nil, err
		}
		more, err := c.timeQuestions(ctx, firms, fmt.Sprintf("%d facts in %d filings, %s", facts, firms, db))
		if rows = append(rows, more...); err != nil {
			return nil, err
		}
		c.stop()
	}
	return rows, nil
}

// firm returns a company's name, in letters so that no part of it is a number.
func firm(n int) string { return fmt.Sprintf("Firm%c%c%c Corp", 'a'+n/676, 'a'+n/26%26, 'a'+n%26) }

var (
	lines   = []string{"revenue", "net income", "diluted EPS", "operating cash flow"}
	queries = []string{
		"What are the main risks to the supply chain?", "capital expenditures", "Has the company reported any material legal proceedings?",
		"What drove the change in gross margin?", "share repurchase program",
	}
)

func (c client) timeQuestions(ctx context.Context, firms int, stored string) (rows []row, err error) {
	company := func(round int) string { return firm(round * 7 % firms) }
	line := func(round int) string { return lines[round%len(lines)] }
	at := func(round int) object {
		return object{"entity": company(round), "attribute": line(round), "period": "FY2023"}
	}
	for _, call := range []struct {
		measure, tool, proof string
		bound                float64
		args                 func(round int) object
	}{
		{"`doc_facts` at an address", "doc_facts", `"byte_verified":true`, 0.005, func(round int) object { return object{"coordinate": at(round)} }},
		{"`doc_facts` by a question, every period", "doc_facts", `"byte_verified":true`, 0.005, func(round int) object { return object{"question": company(round) + " " + line(round)} }},
		{"`doc_facts` on an attribute of every company", "doc_facts", `"truncated":true`, 0.005, func(round int) object { return object{"coordinate": object{"attribute": line(round)}} }},
		{"`doc_search` of every filing", "doc_search", `"snippet"`, 0.05, func(round int) object { return object{"query": queries[round%len(queries)]} }},
		{"`doc_search` of one company", "doc_search", `"snippet"`, 0.05, func(round int) object { return object{"query": queries[round%len(queries)], "entity": company(round)} }},
		{"`doc_ask`", "doc_ask", `"answered"`, 0.02, func(round int) object {
			return object{"question": "What was the net margin of " + company(round) + " in fiscal 2023?"}
		}},
		{"`doc_derive`", "doc_derive", `"proof"`, 0.02, func(round int) object {
			return object{"formula": "a / b", "inputs": object{"a": at(round), "b": at(round + firms)}}
		}},
		{"`doc_verify`", "doc_verify", `"contradicted"`, 0.02, func(round int) object {
			return object{"claims": []object{{"text": company(round) + "'s " + line(round) + " was $1.5 million in FY2023."}}}
		}},
	} {
		seconds, err := sample(100, func(round int) (float64, error) {
			r, err := c.tool(ctx, call.tool, call.args(round))
			if err == nil && !strings.Contains(string(r.body), call.proof) {
				err = fmt.Errorf("%s lacks %s: %.500s", call.measure, call.proof, r.body)
			}
			return r.seconds, err
		})
		if err != nil {
			return nil, err
		}
		rows = append(rows, alone(call.measure+", "+stored, duration, seconds, atMost(call.bound)))
	}
	return rows, nil
}

// timeFactRotation gives each symbol of the wide workload thirty years of two figures.
func timeFactRotation(ctx context.Context, l *lab) ([]row, error) {
	paths, err := l.inputs("wide")
	if err != nil {
		return nil, err
	}
	c, _, err := l.serveFiles(ctx, sqlite, paths)
	if err != nil {
		return nil, err
	}
	symbols, table := symbolsOf(paths), new(strings.Builder)
	table.WriteString("ticker,line,start,end,value,unit,filed\n")
	for i, symbol := range symbols {
		for year := 1996; year < 2026; year++ {
			dates, filed := fmt.Sprintf("%d-01-01,%[1]d-12-31", year), fmt.Sprintf("%d-02-%02d", year+1, 1+i%28)
			fmt.Fprintf(table, "%s,eps_diluted,%s,%d.25,USD/shares,%s\n", symbol, dates, 1+(i*31+year*17)%23, filed)
			fmt.Fprintf(table, "%s,net_income,%s,%d,USD,%s\n", symbol, dates, (i*13+year*7)%100-10, filed)
		}
	}
	if _, err := succeeded(c.tool(ctx, "doc_connect", object{"text": table.String()})); err != nil {
		return nil, err
	}
	var first float64
	rotation := func(onFacts bool) trial {
		return func(round int) (float64, error) {
			spec := rotationSpec(symbols, round)
			if rank := spec["rank"].(object); onFacts {
				rank["score"], rank["where"] = `fact("eps_diluted") / close`, fmt.Sprintf(`fact("net_income") > %d`, round)
			}
			r, err := succeeded(c.tool(ctx, "backtest_run", object{"spec": spec}))
			if round == 0 {
				first = r.seconds
			}
			return r.seconds, err
		}
	}
	seconds, err := sampleInTurn(backtestRounds, rotation(false), rotation(true))
	if err != nil {
		return nil, err
	}
	return []row{
		beside("MCP call", duration, seconds[1], "one on prices", seconds[0], atMost(2)),
		beside("The first after the documents change, which reads the facts", duration, first, "one on prices", seconds[0], target{}),
	}, nil
}
