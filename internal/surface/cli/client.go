package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"

	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/platform/run"
	"assay/internal/platform/verb"
)

// request is a call that a command makes.
type request struct {
	verb string
	// arguments is a map, a struct or raw JSON.
	arguments any
	// files are attached. For a remote server they go through the verb's upload link.
	files []verb.File
	// waits is set by a command that starts a run. A remote run is then followed to its end, as a local one always is.
	// Its outcome is the run's result, or with answersWithRun the whole run.
	waits, answersWithRun bool
	// asOperator makes a local call an admin's. Whoever opens the data directory could make an admin's key anyway.
	asOperator bool
	// loosens marks an operator's call that approves something or loosens a limit.
	loosens bool
	// progress, if set, is told how far the work has come.
	progress func(done, total int64, message string)
}

// call runs a verb, on the remote server or else in the data directory. The error is
// the reply's refusal, if it is one; the reply is then still fit to print with printJSON.
func (p *program) call(ctx context.Context, r request) (dispatch.Reply, error) {
	reply, err := p.send(ctx, r)
	if err == nil && reply.Refusal != nil {
		err = reply.Refusal
	}
	return reply, err
}

// callInto is call for a command that reads the reply.
func (p *program) callInto(ctx context.Context, r request, out any) error {
	reply, err := p.call(ctx, r)
	if err != nil {
		return err
	}
	return json.Unmarshal(reply.Body, out)
}

func (p *program) send(ctx context.Context, r request) (dispatch.Reply, error) {
	arguments, isRaw := r.arguments.(json.RawMessage)
	if !isRaw {
		var err error
		if arguments, err = verb.Marshal(r.arguments); err != nil {
			return dispatch.Reply{}, fmt.Errorf("encode the arguments: %w", err)
		}
	}
	if p.session != "" {
		arguments = verb.WithMembers(arguments, object{"session_id": p.session})
	}
	if p.Remote != nil {
		return p.Remote.call(ctx, r, arguments, p.workspace)
	}
	install, err := p.open(ctx)
	if err != nil {
		return dispatch.Reply{}, err
	}
	local, err := install.LocalRequest(ctx, p.org, verb.CLI)
	if err == nil {
		local.Verb, err = install.Dispatcher().Find(r.verb)
	}
	if err != nil {
		return dispatch.Refused(fault.From(err)), nil
	}
	if r.asOperator {
		if err := p.becomeOperator(ctx, &local, r.loosens); err != nil {
			return dispatch.Refused(fault.From(err)), nil
		}
	}
	local.Arguments, local.Workspace, local.Files, local.OnProgress, local.Attended = arguments, p.workspace, r.files, r.progress, true
	return install.Dispatcher().Do(ctx, local), nil
}

// runError returns the command's error for a run that has not succeeded. Printed says that its JSON has been shown.
func runError(id string, state run.State, detail json.RawMessage, printed bool) error {
	switch {
	case state == run.Succeeded:
		return nil
	case printed:
		return errReported
	case detail != nil:
		return fault.FromDetail(http.StatusUnprocessableEntity, detail)
	}
	return fmt.Errorf("the run %s is %s", id, state)
}

// openFile opens what attach describes.
func (p *program) openFile(path string) (io.ReadCloser, error) {
	file, err := p.attach(path)
	if err != nil {
		return nil, err
	}
	return file.Open()
}

// attach describes the file at a path, or standard input for "-", without reading it.
func (p *program) attach(path string) (verb.File, error) {
	if path == "-" {
		return verb.File{Size: -1, Open: func() (io.ReadCloser, error) { return io.NopCloser(p.in), nil }}, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return verb.File{}, err
	}
	if info.IsDir() {
		return verb.File{}, fmt.Errorf("%s is a folder; name the files in it", path)
	}
	file := verb.File{Name: filepath.Base(path), Size: info.Size(), Open: func() (io.ReadCloser, error) { return os.Open(path) }}
	if !info.Mode().IsRegular() {
		file.Size = -1
	}
	return file, nil
}

func (p *program) attachAll(paths []string) (files []verb.File, err error) {
	files = make([]verb.File, len(paths))
	for i, path := range paths {
		if files[i], err = p.attach(path); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// follow opens a download link from a reply. In the data directory it needs no server.
func (p *program) follow(ctx context.Context, url string) (io.ReadCloser, error) {
	if p.Remote != nil {
		return p.Remote.download(ctx, url)
	}
	install, err := p.open(ctx)
	if err != nil {
		return nil, err
	}
	download, err := install.Follow(ctx, url)
	if err != nil {
		return nil, err
	}
	reader, writer := io.Pipe()
	go func() { writer.CloseWithError(download.Write(writer)) }()
	return reader, nil
}
