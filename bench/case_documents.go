package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

var documentCases = []benchCase{
	{"html", "read, index and store HTML filings, beside pandas' parsing", timeHTML},
	{"pdf", "the same for PDFs, beside PyMuPDF and pdfplumber", timePDF},
	{"facts", "look-ups, searches and questions with a million facts stored", timeFacts},
	{"value", "a rotation over 500 symbols on two facts", timeFactRotation},
}

// filing is a sample document.
type filing struct {
	path    string
	content []byte
}

// filings reads the sample documents that match some patterns, unpacked.
func (l *lab) filings(patterns ...string) (all []filing, err error) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join(l.peers, "..", "data", "filings", pattern)) // The patterns are well formed.
		if len(paths) == 0 {
			return nil, fmt.Errorf("no filing matches %s beside -peers", pattern)
		}
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err == nil && strings.HasSuffix(path, ".gz") {
				var packed *gzip.Reader
				if packed, err = gzip.NewReader(bytes.NewReader(content)); err == nil {
					content, err = io.ReadAll(packed)
				}
			}
			if err != nil {
				return nil, err
			}
			all = append(all, filing{path, content})
		}
	}
	return all, nil
}

type ingested struct {
	Facts        int
	Completeness struct{ Pages int }
}

// ingest posts a file, with a mark after its end so that it is never one that is stored already.
func (c client) ingest(ctx context.Context, workspace string, f filing, mark string, query url.Values) (ingested, float64, error) {
	query.Set("name", strings.TrimSuffix(filepath.Base(f.path), ".gz"))
	content := io.MultiReader(bytes.NewReader(f.content), strings.NewReader("\n<!-- "+mark+" -->\n"))
	r, err := succeeded(c.exchange(ctx, http.MethodPost, "/v1/workspaces/"+workspace+"/documents?"+query.Encode(), "application/octet-stream", content))
	read, err := decode[ingested](r, err)
	return read, r.seconds, err
}

func (c client) defaultWorkspace(ctx context.Context) (string, error) {
	listed, err := decode[struct {
		ID string `json:"workspace_id"`
	}](c.rest(ctx, "documents", object{}))
	return listed.ID, err
}

func timeHTML(ctx context.Context, l *lab) ([]row, error) {
	in, err := l.install(ctx, sqlite)
	if err != nil {
		return nil, err
	}
	return l.timeIngest(ctx, in, "HTML filings", []string{"html/*.html.gz"}, []string{"pandas"}, atLeast(2))
}

func timePDF(ctx context.Context, l *lab) (rows []row, err error) {
	in, err := l.install(ctx, sqlite)
	if err != nil {
		return nil, err
	}
	long, err := l.filings("pdf/AMERICANEXPRESS*")
	if err != nil {
		return nil, err
	}
	for _, when := range []string{"the first ever, which compiles PDFium", "any later one"} {
		cmd := in.assay(ctx, "ingest", "--json", "--principals", fmt.Sprint("run:", len(rows)), long[0].path)
		var read ingested
		if err := outputJSON(cmd, &read); err != nil {
			return nil, err
		}
		rows = append(rows, alone(fmt.Sprintf("Peak memory for a PDF of %d pages, %s", read.Completeness.Pages, when), megabytes, peakOf(cmd), atMost(500)))
	}
	timed, err := l.timeIngest(ctx, in, "PDFs", []string{"pdf/APPLE*", "pdf/BESTBUY*"}, []string{"pymupdf", "pdfplumber"}, atLeast(10))
	return append(timed, rows...), err
}

// timeIngest times the files that match some patterns, one after another, beside each of some libraries.
func (l *lab) timeIngest(ctx context.Context, in *install, what string, patterns, libraries []string, goal target) (rows []row, err error) {
	files, err := l.filings(patterns...)
	if err != nil {
		return nil, err
	}
	c, err := in.serve(ctx, "analyst")
	if err != nil {
		return nil, err
	}
	workspace, err := c.defaultWorkspace(ctx)
	if err != nil {
		return nil, err
	}
	var pages int
	seconds, err := sample(7, func(round int) (total float64, _ error) {
		pages = 0
		for _, f := range files {
			read, seconds, err := c.ingest(ctx, workspace, f, fmt.Sprint(round), url.Values{})
			if total, pages = total+seconds, pages+read.Completeness.Pages; err != nil {
				return 0, err
			}
		}
		return total, nil
	})
	if err != nil {
		return nil, err
	}
	for _, library := range libraries {
		args := []string{filepath.Join("bench", "peer_documents.py"), library}
		for _, f := range files {
			args = append(args, f.path)
		}
		var p peer
		if err := outputJSON(command(ctx, nil, cmp.Or(l.readers, l.python), args...), &p); err != nil {
			return nil, fmt.Errorf("time %s, which -documents-python must have installed: %w", library, err)
		}
		rows = append(rows, faster(fmt.Sprintf("%d %s of %d pages, read, indexed and stored", len(files), what, pages), seconds, p, goal))
	}
	return rows, nil
}
