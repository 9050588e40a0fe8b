package backtest

import (
	"context"
	"slices"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/link"
	"assay/internal/platform/verb"
	"assay/internal/research/backtest/bundle"
)

// downloadName is the verb behind the link to a bundle's zip.
const downloadName = "download_bundle"

type runRef struct {
	RunID string `json:"run_id" required:"true" max:"200"`
}

type artifactInput struct {
	runRef
	Name string `json:"name" enum:"spec.json,data.json,metrics.json,equity.csv,orders.csv,positions.csv,report.html,attestation.json"`
	verb.Page
}

// Artifact is the reply of get_artifact: a Listing, or a Page of the file named.
type Artifact struct {
	RunID string `json:"run_id"`
	*Listing
	*Page
}

// Listing describes a bundle.
type Listing struct {
	Files []bundle.Entry `json:"files"`
	// PublicKey is what `assay verify --signer` takes on another install.
	PublicKey string `json:"public_key"`
	// Download leads to the zip of all eight.
	Download link.Link `json:"download"`
}

// Page is some lines of a file. The pages' contents, joined, are the file.
type Page struct {
	Name    string `json:"name"`
	Content string `json:"content"`
	// Lines counts the lines of the whole file.
	Lines      int     `json:"lines"`
	NextCursor *string `json:"next_cursor"`
}

func (s *Service) artifactVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name:  "get_artifact",
		Title: "Read a backtest's files",
		Summary: "List a backtest's signed files, with a link to their zip: give it to the person for report.html. " +
			"With name, read that file; limit counts lines.",
		Tier:       verb.Research,
		Permission: access.Read,
	}, s.artifact)
}

func (s *Service) artifact(ctx context.Context, call *verb.Call, in artifactInput) (Artifact, error) {
	a, err := s.account(ctx, call, in.RunID)
	if err != nil {
		return Artifact{}, err
	}
	out := Artifact{RunID: in.RunID}
	if in.Name != "" {
		out.Page, err = a.page(in.Name, in.Page)
		return out, err
	}
	sealed, err := a.bundle()
	if err != nil {
		return Artifact{}, err
	}
	out.Listing = &Listing{Files: sealed.Entries, PublicKey: sealed.PublicKey}
	out.Download, err = s.parts.Links.Make(call, downloadName, in.runRef)
	return out, err
}

// file returns one of the eight. Only attestation.json needs the others to be hashed.
func (a *account) file(name string) (bundle.File, error) {
	i := slices.Index(bundle.Names, name)
	files, err := a.files()
	if err != nil {
		return bundle.File{}, err
	}
	if i < len(files) {
		return files[i], nil
	}
	sealed, err := a.bundle()
	if err != nil {
		return bundle.File{}, err
	}
	return sealed.Files[i], nil
}

func (a *account) page(name string, asked verb.Page) (*Page, error) {
	from, err := asked.Offset()
	if err != nil {
		return nil, err
	}
	file, err := a.file(name)
	if err != nil {
		return nil, err
	}
	// No default page has more lines than bytes.
	var lines []string
	for i, size := from, 0; i < file.Lines && len(lines) < asked.Size(verb.PageBytes) && (asked.Limit > 0 || size < verb.PageBytes); i++ {
		line := file.Append(nil, i)
		lines, size = append(lines, string(line)), size+len(line)
	}
	if asked.Limit == 0 {
		lines = verb.Fit(lines, verb.PageBytes)
	}
	return &Page{Name: name, Content: strings.Join(lines, ""), Lines: file.Lines, NextCursor: verb.NextOffset(from+len(lines), file.Lines)}, nil
}

func (s *Service) downloadVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: downloadName, Summary: "Download a backtest's bundle as a zip.", Permission: access.Read, ByLink: true,
	}, s.download)
}

// Downloaded is what the audit trail keeps of a download.
type Downloaded struct {
	Files []bundle.Entry `json:"files"`
}

func (s *Service) download(ctx context.Context, call *verb.Call, in runRef) (Downloaded, error) {
	a, err := s.account(ctx, call, in.RunID)
	if err != nil {
		return Downloaded{}, err
	}
	sealed, err := a.bundle()
	if err != nil {
		return Downloaded{}, err
	}
	call.Download = &verb.Download{Name: in.RunID + ".zip", ContentType: "application/zip", Write: sealed.WriteZip}
	return Downloaded{Files: sealed.Entries}, nil
}
