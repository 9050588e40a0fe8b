package console

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"sync"

	"assay/internal/surface/console/view"
)

//go:embed templates assets
var files embed.FS

// templates are parsed on first use, since most processes never show a page.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(view.Functions).Funcs(template.FuncMap{
		"asset": func(name string) string { return "/assets/" + assetVersion() + "/" + name },
	}).ParseFS(files, "templates/*.html"))
})

// assetVersion changes with any asset, so that browsers may keep each for good.
var assetVersion = sync.OnceValue(func() string {
	sum := sha256.New()
	names, _ := fs.Glob(files, "assets/*") // The pattern is well formed.
	for _, name := range names {
		content, _ := files.ReadFile(name) // It is embedded.
		sum.Write(content)
	}
	return hex.EncodeToString(sum.Sum(nil)[:6])
})

func serveAsset(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if r.PathValue("version") == assetVersion() {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, files, "assets/"+r.PathValue("name"))
}

// show sends a template inside the console's frame, or with ?format=json the replies that it is made from.
func (p *page) show(name, title string, data record) error {
	p.loading.Wait()
	if p.failure != nil {
		return p.failure
	}
	if p.Query("format") == "json" && p.replies != nil {
		body, err := json.MarshalIndent(p.replies, "", "  ")
		if err == nil {
			p.write("application/json", body)
		}
		return err
	}
	p.Title, p.Data = title, data
	p.takeNotice()
	var out bytes.Buffer
	for _, part := range []string{"top", name, "bottom"} {
		if err := templates().ExecuteTemplate(&out, part, p); err != nil {
			return fmt.Errorf("render the page: %w", err)
		}
	}
	p.write("text/html; charset=utf-8", out.Bytes())
	return nil
}

func (p *page) write(contentType string, body []byte) {
	p.answered = true
	p.visit.Write(p.status, contentType, body)
}

// HasJSON reports whether the page is made from replies that can be shown raw.
func (p *page) HasJSON() bool {
	return p.replies != nil && p.status == http.StatusOK && p.r.Method != http.MethodPost
}
