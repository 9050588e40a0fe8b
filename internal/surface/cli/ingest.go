package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/documents/ingest"
	"assay/internal/extract"
	"assay/internal/platform/fault"
	"assay/internal/platform/run"
	"assay/internal/platform/verb"
)

type ingestFlags struct {
	ingest.About
	availableAt string
	json        bool
}

func (p *program) ingestCommand() *cobra.Command {
	var f ingestFlags
	cmd := &cobra.Command{
		Use:   "ingest FILE|FOLDER...",
		Short: "Read filings and other documents into facts",
		Long: "Read HTML, Inline XBRL, PDF, xlsx, docx, CSV, Markdown and text, gzipped or not, or standard input for -.\n" +
			"A folder gives all the documents under it. A file that cannot be read is reported, and stops no other.",
		Example: "  assay ingest 10-K.pdf filings/\n  assay ingest figures.csv --entity ACME --available-at 2024-02-15",
		RunE:    func(cmd *cobra.Command, paths []string) error { return p.ingest(cmd.Context(), paths, f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Entity, "entity", "", "the company's name or ticker, if the documents do not say")
	flags.StringVar(&f.Name, "name", "", "the document's name; by default the file's")
	flags.StringVar(&f.ExternalID, "external-id", "", "an id under which new content replaces the old")
	flags.StringVar(&f.availableAt, "available-at", "", "the `DAY` it became public, if it has no filing date")
	flags.StringSliceVar(&f.Principals, "principals", nil, "who may see it through a platform key, such as group:finance")
	flags.BoolVar(&f.json, "json", false, "print the reply of doc_ingest for each file, one to a line")
	return cmd
}

// documentsAt returns the files named, and the documents under the folders named, with a count of the other files there.
func documentsAt(paths []string) (files []string, skipped int, err error) {
	for _, root := range paths {
		if info, err := os.Stat(root); root == "-" || err != nil || !info.IsDir() {
			files = append(files, root)
			continue
		}
		err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
			switch hidden := path != "." && entry != nil && strings.HasPrefix(entry.Name(), "."); {
			case err != nil:
				return err
			case hidden && entry.IsDir():
				return fs.SkipDir
			case hidden || entry.IsDir():
			case extract.IsDocumentName(path):
				files = append(files, filepath.Join(root, path))
			default:
				skipped++
			}
			return nil
		})
		if err != nil {
			return nil, 0, err
		}
	}
	return files, skipped, nil
}

func (p *program) ingest(ctx context.Context, paths []string, f ingestFlags) error {
	paths, skipped, err := documentsAt(paths)
	switch {
	case err != nil:
		return err
	case len(paths) == 0:
		return errors.New("name a document, or a folder that has one; see `assay ingest --help`")
	case len(paths) > 1 && f.Name+f.ExternalID != "":
		return errors.New("--name and --external-id are for one file")
	}
	if err := f.AvailableAt.UnmarshalText([]byte(f.availableAt)); err != nil {
		return fmt.Errorf("--available-at takes %w", err)
	}
	rows := [][]string{{"FILE", "DOCUMENT", "ENTITY", "PERIOD", "FACTS", "PAGES", "NOTE"}}
	var failures []error
	progress, finish := p.progressBar("Reading")
	for i, path := range paths {
		if progress != nil {
			progress(int64(i), int64(len(paths)), "")
		}
		out, body, err := p.ingestOne(ctx, path, f.About)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if f.json && body != nil {
			fmt.Fprintf(p.out, "%s\n", body)
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", path, err))
			continue
		}
		rows = append(rows, []string{
			path, out.DocumentID, cmp.Or(out.Entity, "-"), cmp.Or(out.Period, "-"), strconv.Itoa(out.Facts), strconv.Itoa(out.Completeness.Pages), ingestNote(out.Item),
		})
	}
	if finish(); !f.json && len(rows) > 1 {
		failures = append(failures, p.table(rows))
	}
	if skipped > 0 {
		fmt.Fprintf(p.err, "Passed over %d files whose names are not those of documents; name one to read it anyway.\n", skipped)
	}
	return errors.Join(failures...)
}

// ingestOne returns the reply for one file, and its JSON if the verb was reached.
func (p *program) ingestOne(ctx context.Context, path string, about ingest.About) (out ingest.Output, body []byte, err error) {
	file, err := p.attach(path)
	if err != nil {
		return out, nil, err
	}
	reply, err := p.call(ctx, request{verb: "ingest", arguments: about, files: []verb.File{file}})
	for err == nil {
		if err = json.Unmarshal(reply.Body, &out); err != nil || out.State.Final() {
			break
		}
		reply, err = p.call(ctx, request{verb: "ingest", arguments: map[string]string{"run_id": out.RunID}})
	}
	if reply.Body != nil {
		body = reply.Wrapped()
	}
	if err == nil && out.Error != nil {
		detail, _ := json.Marshal(out.Error) // It was JSON a moment ago.
		err = fault.FromDetail(0, detail)
	} else if err == nil && out.State != run.Succeeded {
		err = fmt.Errorf("the run was %s", out.State)
	}
	return out, body, err
}

func ingestNote(item ingest.Item) string {
	var notes []string
	if item.Duplicate {
		notes = append(notes, "stored before")
	}
	if item.Replaced != "" {
		notes = append(notes, "replaces "+item.Replaced)
	}
	if c := item.Completeness; c.PagesUnread+c.TablesUnread > 0 {
		notes = append(notes, fmt.Sprintf("unread: %d pages, %d tables", c.PagesUnread, c.TablesUnread))
	}
	return strings.Join(notes, "; ")
}
