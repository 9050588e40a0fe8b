package fundamental

import (
	"slices"

	"assay/internal/documents/library"
	"assay/internal/platform/verb"
)

// Source is a filed figure that a formula read.
type Source struct {
	FactID      string          `json:"fact_id"`
	DocumentID  string          `json:"document_id"`
	Period      string          `json:"period"`
	Value       string          `json:"value"`
	Unit        string          `json:"unit,omitempty"`
	AvailableAt verb.Day        `json:"available_at"`
	Corrected   bool            `json:"corrected,omitzero"`
	Receipt     library.Receipt `json:"receipt"`
}

// origin is what the sources from one document have in common.
type origin struct {
	DocumentID string `json:"document_id"`
	SHA256     string `json:"sha256"`
	Extractor  string `json:"extractor"`
}

// citation is a Source as a snapshot stores it. The names are short because a wide universe has tens of thousands.
// It outlives its document, so it has a sheet's page and not its name.
type citation struct {
	// Origin is a place in the company's Origins, and Ordinal the fact's in that document.
	Origin    int         `json:"d,omitzero"`
	Ordinal   int64       `json:"i"`
	Period    string      `json:"w"`
	Value     string      `json:"v"`
	Unit      string      `json:"u,omitzero"`
	Available verb.Day    `json:"a"`
	Corrected bool        `json:"c,omitzero"`
	Offset    int         `json:"o"`
	Length    int         `json:"z"`
	Page      int         `json:"p,omitzero"`
	Box       *[4]float32 `json:"x,omitzero"`
	Cell      string      `json:"e,omitzero"`
}

func (c *company) cite(f *library.Fact) citation {
	r := f.Receipt()
	from := origin{f.Document.ID, r.SHA256, r.Extractor}
	place := slices.Index(c.Origins, from)
	if place < 0 {
		place, c.Origins = len(c.Origins), append(c.Origins, from)
	}
	if r.Box != nil {
		// A pointer into the fact would keep all of it in memory.
		r.Box = new(*r.Box)
	}
	_, ordinal := library.SplitKey(f.Key)
	return citation{place, int64(ordinal), f.Period.String(), f.Value, f.Unit, f.AvailableOn, f.Correction != nil, r.Offset, r.Length, r.Page, r.Box, r.Cell}
}

func (c *company) sources(citations []citation) (sources []Source) {
	for _, x := range citations {
		from := c.Origins[x.Origin]
		sources = append(sources, Source{
			library.FactID(&library.Document{ID: from.DocumentID}, x.Ordinal), from.DocumentID, x.Period, x.Value, x.Unit, x.Available, x.Corrected,
			library.Receipt{SHA256: from.SHA256, Extractor: from.Extractor, Offset: x.Offset, Length: x.Length, Page: x.Page, Box: x.Box, Cell: x.Cell},
		})
	}
	return sources
}
