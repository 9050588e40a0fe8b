package rest

import (
	"cmp"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"

	"assay/internal/platform/fault"
	"assay/internal/platform/upload"
	"assay/internal/surface/door"
)

// maxFieldBytes bounds a form's text fields together.
const maxFieldBytes = 64 << 10

// maxFormBytes is the largest upload as a form, with room for its fields and each file's heading.
const maxFormBytes = upload.MaxBytes + maxFieldBytes + upload.MaxFiles<<10

var errLateField = fault.Invalid("field_after_file", "A form's text fields must come before its files, which are read as they arrive. Reorder them, or put them in the query.")

// arriving is filesAfterFields for a caller whose credential is checked again after each file.
// The sender chooses when an upload ends, and nothing of it is kept unless they may still send it.
func arriving(visit *door.Visit, w http.ResponseWriter, r *http.Request, arguments map[string]any) (func() (string, io.Reader, error), error) {
	next, err := filesAfterFields(w, r, arguments)
	return func() (string, io.Reader, error) {
		name, content, err := next()
		now, refusal := visit.Current(r.Context())
		if refusal == nil && (now.Role != visit.Caller.Role || now.Frozen != visit.Caller.Frozen || len(now.Scopes) < len(visit.Caller.Scopes)) {
			refusal = errStandingChanged
		}
		return name, content, cmp.Or(refusal, err)
	}, err
}

var errStandingChanged = fault.Forbidden("credential_changed", "What this credential may do changed during the upload, so nothing was kept.")

// filesAfterFields returns a request's files as they arrive: a form's, or else the body as one.
// The text fields before a form's first file are added to arguments, unless that is nil.
func filesAfterFields(w http.ResponseWriter, r *http.Request, arguments map[string]any) (func() (string, io.Reader, error), error) {
	form, _ := r.MultipartReader() // Without one, the body is no form.
	switch {
	case form == nil && r.ContentLength > upload.MaxBytes, r.ContentLength > maxFormBytes:
		return nil, upload.ErrTooLarge
	case form == nil:
		return wholeBody(r), nil
	}
	fields := url.Values{}
	part, err := nextFile(form, fields)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	for name, values := range fields {
		if arguments != nil {
			arguments[name] = oneOrMany(values)
		}
	}
	first := true
	return func() (string, io.Reader, error) {
		if clear(fields); !first && err == nil {
			// A field that came too late to count might have been the one that restricts access.
			if part, err = nextFile(form, fields); len(fields) > 0 && arguments != nil {
				err = errLateField
			}
		}
		if first = false; err != nil {
			return "", nil, err
		}
		return part.FileName(), door.PatientBody{ReadCloser: part, W: w}, nil
	}, nil
}

// nextFile returns a form's next file, or io.EOF, adding the text fields on the way to fields.
func nextFile(form *multipart.Reader, fields url.Values) (*multipart.Part, error) {
	for room := maxFieldBytes; ; {
		part, err := form.NextPart()
		switch {
		case err == io.EOF: //nolint:errorlint // A form that is cut short wraps io.EOF, so errors.Is would not do.
			return nil, err
		case err != nil:
			return nil, door.BrokenBody(errors.New(err.Error()))
		case part.FileName() != "":
			return part, nil
		}
		text, err := io.ReadAll(io.LimitReader(part, int64(room)))
		if room -= len(text) + len(part.FormName()) + 1; err != nil {
			return nil, door.BrokenBody(errors.New(err.Error()))
		} else if room < 0 {
			return nil, fault.TooLarge("fields_too_large", "A form's text fields hold up to %d bytes; send content as a file.", maxFieldBytes)
		}
		fields.Add(part.FormName(), string(text))
	}
}

func wholeBody(r *http.Request) func() (string, io.Reader, error) {
	_, disposition, _ := mime.ParseMediaType(r.Header.Get("Content-Disposition")) // The header is optional.
	name, sent := cmp.Or(r.PathValue("name"), r.URL.Query().Get("name"), disposition["filename"]), false
	return func() (string, io.Reader, error) {
		if sent {
			return "", nil, io.EOF
		}
		sent = true
		return name, r.Body, nil
	}
}
