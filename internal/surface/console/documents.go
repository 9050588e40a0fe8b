package console

import (
	"encoding/base64"

	"assay/internal/platform/fault"
	"assay/internal/surface/console/view"
)

// pagePixels is the width at which a PDF's page is drawn, enough for a dense screen.
const pagePixels = 1600

var documentRoutes = []route{
	{section: "documents", path: "documents", show: documentsPage, actions: actions{"ingest": ingest}},
	{section: "documents", path: "documents/{id}", show: documentPage, actions: actions{"delete": deleteDocument}},
	{section: "documents", path: "documents/{id}/page.png", show: pagePicture},
	{section: "documents", path: "facts/{id}", show: factPage, actions: actions{"correct": does("correct", "The fact was corrected. Its original is kept.", "fact_id", "value", "reason")}},
}

func documentsPage(p *page) error {
	question := p.Query("q")
	if question == "" {
		return p.show("documents", "Documents", p.call("documents", p.paged()))
	}
	facts := p.paged()
	facts["question"] = question
	return p.show("document-search", "Documents", record{
		"facts": p.call("facts", facts), "passages": p.call("search", record{"query": question, "limit": homeRows}),
	})
}

func ingest(p *page) error {
	files, err := p.attachFiles()
	if err != nil {
		return err
	}
	arguments := p.fields("entity", "available_at")
	arguments["wait_s"] = 10 * formWait
	added, err := p.submit("ingest", arguments, files)
	switch {
	case err != nil:
		return err
	case added["state"] != "succeeded":
		return p.redirect(p.Base() + "runs/" + view.Text(added["run_id"]))
	case added["document_id"] == nil:
		p.Outcome = added
		return nil
	case added["duplicate"] == true:
		return p.done(p.Base()+"documents/"+view.Text(added["document_id"]), "This document was stored already.")
	}
	return p.done(p.Base()+"documents/"+view.Text(added["document_id"]), "The document was read.")
}

func documentPage(p *page) error {
	id := p.r.PathValue("id")
	source := p.call("get_source_page", record{"document_id": id, "page": p.Query("page")})
	facts := p.paged()
	facts["coordinate"] = record{"document_id": id, "attribute": p.Query("attribute")}
	return p.show("document", view.Text(view.Object(source["document"])["name"]), record{"source": source, "facts": p.call("facts", facts)})
}

func deleteDocument(p *page) error {
	if _, err := p.submit("delete_document", record{"document_id": p.r.PathValue("id")}); err != nil {
		return err
	}
	return p.done(p.Base()+"documents", "The document was erased, with its facts and all that quoted it.")
}

func factPage(p *page) error {
	source := p.call("get_source_page", record{"fact_id": p.r.PathValue("id")})
	return p.show("fact", "Fact", record{"source": source})
}

// pagePicture is apart from its page, which is shown without waiting for the drawing.
func pagePicture(p *page) error {
	source := p.call("get_source_page", record{"document_id": p.r.PathValue("id"), "page": p.Query("page"), "image_width": pagePixels})
	picture, _ := base64.StdEncoding.DecodeString(view.Text(source["png"])) // What cannot be decoded is no picture.
	if p.loading.Wait(); p.failure != nil {
		return p.failure
	}
	if len(picture) == 0 {
		return fault.NotFound("Only a PDF has pictures of its pages.")
	}
	p.write("image/png", picture)
	return nil
}
