package ingest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"assay/internal/documents/library"
	"assay/internal/extract"
	"assay/internal/platform/access"
	"assay/internal/platform/blob"
	"assay/internal/platform/fault"
	"assay/internal/platform/run"
	"assay/internal/platform/upload"
	"assay/internal/platform/verb"
)

// About is what a caller says of the documents that it adds.
type About struct {
	Name        string   `json:"name,omitempty" max:"255" doc:"Its extension tells Markdown and CSV from text."`
	Entity      string   `json:"entity,omitempty" max:"300" doc:"Name or ticker, if the document does not say."`
	ExternalID  string   `json:"external_id,omitempty" max:"300" doc:"New content under the same id replaces the old."`
	AvailableAt Day      `json:"available_at,omitempty" doc:"The day it became public, if it has no filing date."`
	Principals  []string `json:"principals,omitempty" max:"200" doc:"Such as group:finance. Restricted callers see only what lists them."`
}

// Day is a day that may be given as a time.
type Day verb.Day

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Day) UnmarshalText(text []byte) error {
	if day := len(time.DateOnly); len(text) > day && (text[day] == 'T' || text[day] == ' ') {
		text = text[:day]
	}
	return (*verb.Day)(d).UnmarshalText(text)
}

// Input is the arguments of doc_ingest.
type Input struct {
	About
	Text     string `json:"text,omitempty"`
	Path     string `json:"path,omitempty" max:"4096" doc:"A file, or a folder less its subfolders; stdio only."`
	UploadID string `json:"upload_id,omitempty" max:"200"`
	resume
}

// Quotes implements verb.Quoter, so that the record of the arguments is erased with the document, even if this call is refused.
func (in Input) Quotes(workspace string) []string { return contentKey(workspace, in.Text) }

func contentKey(workspace, text string) []string {
	if text == "" {
		return nil
	}
	return []string{library.SentKey(workspace, blob.Hash([]byte(text)))}
}

// resume holds the arguments with which a caller waits.
type resume struct {
	RunID string `json:"run_id,omitempty" max:"200" doc:"Go on waiting for this call."`
	run.Wait
}

func (s *Service) ingestVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "ingest", Title: "Add documents", Tier: verb.Documents, Route: "POST /v1/workspaces/{workspace_id}/documents",
		Summary: "Read documents into facts: HTML, Inline XBRL, PDF, xlsx, docx, CSV, Markdown or text. " +
			"Give text, path or upload_id; with none it returns an upload link.",
		Permission: access.Write, Scope: access.WriteDocuments, Writes: true, Idempotent: true, NarrowsToDocuments: true,
	}, s.ingest)
}

func (s *Service) ingest(ctx context.Context, call *verb.Call, in Input) (Output, error) {
	if in.RunID != "" {
		return s.await(ctx, call, s.ingests, in.resume)
	}
	files, err := s.Uploads.Files(ctx, call, upload.Source{Text: in.Text, Path: in.Path, UploadID: in.UploadID})
	if err != nil {
		return Output{}, err
	}
	j := &job{About: in.About}
	if all := len(files); in.Path != "" && all > 1 {
		files = slices.DeleteFunc(files, func(f verb.File) bool { return !extract.IsDocumentName(f.Name) })
		if j.Skipped = all - len(files); len(files) == 0 {
			return Output{}, fault.Invalid("no_documents", "No file in the folder has the name of a document; give one's path to read it anyway.").At("path")
		}
	}
	return s.start(ctx, call, s.ingests, j, files, in.UploadID != "", in.Wait)
}

// ErrKeyConfined refuses a write that would add what the caller's own key could not read.
var ErrKeyConfined = fault.Forbidden("document_scoped_key_refused",
	"This key is confined to certain documents, and so cannot add others or change what all share. Use a key without that scope.")

// Principals checks a list of principals, and returns it as it is stored. A caller
// who acts for an end user can share only with that user's own principals.
func Principals(caller *access.Caller, given []string) ([]string, error) {
	var list []string
	for _, item := range given {
		for principal := range strings.SplitSeq(item, ",") {
			principal = strings.TrimSpace(principal)
			if kind, name, _ := strings.Cut(principal, ":"); kind == "" || name == "" || len(principal) > maxPrincipalBytes {
				return nil, fault.Invalid("invalid_principals", "%s is not a principal such as user:a@example.com or group:finance.", fault.Quote(principal)).At("principals")
			}
			if len(caller.Principals) > 0 && !slices.Contains(caller.Principals, principal) {
				return nil, fault.Forbidden("principal_not_held", "This call acts for an end user who is not %s.", fault.Quote(principal)).At("principals")
			}
			list = append(list, principal)
		}
	}
	if list == nil {
		// Nothing is shared with a group unless the call says so.
		if list = slices.DeleteFunc(slices.Clone(caller.Principals), func(p string) bool { return !strings.HasPrefix(p, "user:") }); len(list) == 0 {
			list = slices.Clone(caller.Principals)
		}
	}
	slices.Sort(list)
	return slices.Compact(list), nil
}

const maxPrincipalBytes = 320

// start copies files to blobs and runs the job over them. With none, it offers a link.
func (s *Service) start(ctx context.Context, call *verb.Call, kind *run.Kind[*job], j *job, files []verb.File, expected bool, wait run.Wait) (out Output, err error) {
	if len(call.Caller.Documents) > 0 {
		return out, ErrKeyConfined
	}
	if j.Principals, err = Principals(call.Caller, j.Principals); err != nil {
		return out, err
	}
	if len(files) == 0 && call.NextFile == nil {
		if expected {
			return out, fault.NotFound("The upload's files have been deleted.").At("upload_id")
		}
		tool := "doc_ingest"
		if j.Connect != nil {
			tool = "doc_connect"
		}
		out.State = awaitingUpload
		out.Ticket, err = s.Uploads.Ticket(call, tool)
		return out, err
	}
	recorded := false
	defer func() {
		if err != nil && !recorded {
			err = errors.Join(err, s.discard(ctx, call, j))
		}
	}()
	if err := s.receive(ctx, call, j, files); err != nil {
		return out, err
	}
	if err := s.admit(ctx, call, j); err != nil {
		return out, err
	}
	request := run.Request[*job]{Input: j, Subject: j.Files[0].Name, Wait: wait, Prepare: j.allowQuoting(call)}
	return run.Start(ctx, call, kind, request, func(r run.Run) (Output, error) {
		if r.State == run.Failed && !recorded {
			// It ended within the call's one commit, so it can still be a plain refusal that stores nothing.
			return out, j.failure
		}
		recorded = !r.State.Final()
		return reply(call, r, j.described)
	})
}

func (s *Service) await(ctx context.Context, call *verb.Call, kind *run.Kind[*job], in resume) (Output, error) {
	r, err := kind.Await(ctx, call, in.RunID, in.Wait)
	if err != nil {
		return Output{}, err
	}
	view, err := s.Library.Open(ctx, call, library.Moment{})
	if err != nil {
		return Output{}, err
	}
	return reply(call, r, view.KnownByID)
}
