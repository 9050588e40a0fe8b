package console

import (
	"encoding/base64"
	"errors"
	"io"
	"mime"
	"net/http"
	"slices"
	"strings"

	"assay/internal/platform/access"
	"assay/internal/platform/dispatch"
	"assay/internal/platform/fault"
	"assay/internal/platform/upload"
	"assay/internal/platform/verb"
	"assay/internal/surface/console/view"
	"assay/internal/surface/door"
)

// filesInMemory is how much of a form's files is held in memory. The rest waits in temporary files.
const filesInMemory = 8 << 20

// readForm reads a posted form. Only someone who may write can send files.
func (p *page) readForm() (forget func(), err error) {
	forget, limit := func() {}, p.c.Door.MaxBodyBytes
	mediaType, _, _ := mime.ParseMediaType(p.r.Header.Get("Content-Type")) // A form of no known type has no fields.
	withFiles := mediaType == "multipart/form-data"
	if withFiles && p.Can(access.Write) {
		limit = upload.MaxBytes
	}
	p.r.Body = http.MaxBytesReader(p.w, door.PatientBody{ReadCloser: p.r.Body, W: p.w}, limit)
	if !withFiles {
		err = p.r.ParseForm()
	} else if err = p.r.ParseMultipartForm(filesInMemory); err == nil {
		forget = func() { _ = p.r.MultipartForm.RemoveAll() } // They are in the system's temporary folder.
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return forget, fault.TooLarge("body_too_large", "This form is over the limit of %d bytes.", limit)
	}
	if err != nil {
		return forget, fault.New(400, "broken_body", "The form did not arrive whole, or has over 1,000 files. Send it again, in parts if it is large.").Because(err)
	}
	return forget, nil
}

// Typed returns a field of the form that was sent, so that a refused form comes back as it was.
func (p *page) Typed(name string) string { return p.r.PostForm.Get(name) }

// fields returns the filled fields of the form as a verb's arguments. A name that ends in [] is a list.
func (p *page) fields(names ...string) record {
	arguments := record{}
	for _, name := range names {
		if list, isList := strings.CutSuffix(name, "[]"); isList {
			arguments[list] = p.r.PostForm[list]
		} else if value := strings.TrimSpace(p.Typed(name)); value != "" {
			arguments[name] = value
		}
	}
	return arguments
}

// attachFiles gives a call the files that came with the form.
func (p *page) attachFiles() (func(*dispatch.Request), error) {
	var files []verb.File
	if form := p.r.MultipartForm; form != nil {
		for _, file := range form.File["file"] {
			files = append(files, verb.File{Name: file.Filename, Size: file.Size, Open: func() (io.ReadCloser, error) { return file.Open() }})
		}
	}
	if files == nil {
		return nil, fault.Invalid("no_file", "Choose at least one file.").At("file")
	}
	return func(r *dispatch.Request) { r.Files = files }, nil
}

// submit makes the call that a form asks for. A code that came with the form is checked first, and serves this call alone.
func (p *page) submit(name string, arguments any, adjust ...func(*dispatch.Request)) (record, error) {
	if p.Typed("code") != "" {
		if err := p.checkCode(name); err != nil {
			return nil, err
		}
		fresh := *p.Caller
		fresh.FreshCode = true
		adjust = append(adjust, func(r *dispatch.Request) { r.Caller = &fresh })
	}
	return p.try(name, arguments, adjust...)
}

// checkCode spends the form's TOTP code, and records a wrong one under what it was meant for.
func (p *page) checkCode(purpose string) error {
	err := p.c.Users.CheckCode(p.ctx, p.User.ID, p.Typed("code"))
	if err != nil {
		p.recordRefusal(purpose, p.Caller, err)
	}
	return err
}

func (p *page) recordRefusal(action string, caller *access.Caller, err error) {
	p.c.Door.Dispatcher.Refuse(p.ctx, dispatch.Refusal{
		Surface: verb.Console, Verb: action, Path: p.r.Pattern, RequestID: p.visit.RequestID, Caller: caller, Fault: fault.From(err),
	})
}

// does returns the action that calls a verb with some of the form's fields, and then shows the page anew with a notice.
func does(name, notice string, fields ...string) handler {
	return func(p *page) error {
		if _, err := p.submit(name, p.fields(fields...)); err != nil {
			return err
		}
		return p.done(p.With(), notice)
	}
}

// reveals is does for a reply that holds a secret, which is shown this once and never put in an address or a cookie.
func reveals(name string, fields ...string) handler {
	return func(p *page) (err error) {
		if p.Outcome, err = p.submit(name, p.fields(fields...)); err == nil {
			clear(p.r.PostForm)
		}
		return err
	}
}

// done leads to a page that says once what was done. Reloading it repeats nothing.
func (p *page) done(target, notice string) error {
	p.setCookie(noticeCookie, base64.RawURLEncoding.EncodeToString([]byte(notice)), 30)
	return p.redirect(target)
}

func (p *page) takeNotice() {
	if notice, _ := base64.RawURLEncoding.DecodeString(p.cookie(noticeCookie)); len(notice) > 0 {
		p.Notice = string(notice)
		p.setCookie(noticeCookie, "", -1)
	}
}

// Ticked reports whether a box of the form that was sent was ticked.
func (p *page) Ticked(name string, value any) bool {
	return slices.Contains(p.r.PostForm[name], view.Text(value))
}
