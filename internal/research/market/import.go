package market

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"assay/internal/engine/series"
	"assay/internal/extract/sheet"
	"assay/internal/platform/access"
	"assay/internal/platform/dataset"
	"assay/internal/platform/fault"
	"assay/internal/platform/upload"
	"assay/internal/platform/verb"
	"assay/internal/research/market/pricefile"
)

// ImportInput holds the arguments of import_bars.
type ImportInput struct {
	Symbol      string `json:"symbol,omitempty" doc:"By default the file's symbol column, else its name."`
	Text        string `json:"text,omitempty" doc:"CSV in any vendor's layout."`
	Path        string `json:"path,omitempty" max:"4096" doc:"A file or folder in ASSAY_IMPORT_DIRS."`
	UploadID    string `json:"upload_id,omitempty" max:"200"`
	Actions     string `json:"actions,omitempty" doc:"Splits and dividends of prices as traded: CSV of date,type,value, or an upload_id. Alone, adds to the stored symbol."`
	ActionsFile string `json:"actions_file,omitempty" max:"255" doc:"Which uploaded file holds the actions."`
	Currency    string `json:"currency,omitempty" doc:"Such as USD; GBX for pence."`
	TimeZone    string `json:"time_zone,omitempty" max:"100" doc:"The market's, such as America/New_York."`
	DateOrder   string `json:"date_order,omitempty" enum:"dmy,mdy,ymd"`
	DecimalMark string `json:"decimal_mark,omitempty" enum:"point,comma"`
	Duplicates  string `json:"duplicates,omitempty" enum:"first,last" doc:"Which to keep of two rows that disagree."`
	Interval    string `json:"interval,omitempty" doc:"Inferred by default."`
	Source      string `json:"source,omitempty" max:"40" doc:"A label; synthetic for generated prices."`
	Replace     bool   `json:"replace,omitempty" doc:"Instead of extending the stored series."`
	Limit       int    `json:"limit,omitempty" min:"1" max:"10000" doc:"Series to list."`
}

// ImportOutput is the reply of import_bars. With no content it has only the upload link.
type ImportOutput struct {
	Series []Imported `json:"series,omitempty" doc:"As many as fit, or limit."`
	// The totals cover every series, listed or not.
	SeriesCount  int    `json:"series_count"`
	BarCount     int    `json:"bar_count"`
	SkippedCount int    `json:"skipped_count"`
	DatasetID    string `json:"dataset_id,omitempty" doc:"Every stored series, given when some are not listed."`
	*upload.Ticket
}

// Imported tells what an import did to one series.
type Imported struct {
	Symbol   string          `json:"symbol"`
	Interval series.Interval `json:"interval"`
	// Count, First and Last describe the files, and are empty where only actions were added.
	Count   int              `json:"count" doc:"The bars in the file."`
	First   *pricefile.Bar   `json:"first"`
	Last    *pricefile.Bar   `json:"last"`
	Skipped []pricefile.Skip `json:"skipped"`
	Notes   []string         `json:"notes,omitempty"`

	Outcome     string       `json:"outcome" enum:"created,extended,replaced,unchanged"`
	StoredCount int          `json:"stored_count" doc:"The bars now stored."`
	Adjustment  series.Basis `json:"adjustment" enum:"none,actions,adjusted_close,vendor"`
	Currency    string       `json:"currency,omitempty"`
	Hash        string       `json:"hash"`
}

// importedSource is the source of a file that was given no label.
const importedSource = "import"

func (s *Service) importVerb() verb.Verb {
	return verb.New(verb.Spec{
		Name: "import_bars", Title: "Import prices", Tier: verb.Research,
		Summary: "Store price bars from CSV, xlsx or Parquet, all or nothing. Extends a stored series where the overlap agrees. " +
			"With no content, returns a one-time upload link: use that for a file, and never retype its rows.",
		Permission: access.Write, Writes: true, Idempotent: true,
	}, s.importBars)
}

// job is one import, or the storing of one fetch.
type job struct {
	*Service
	call    *verb.Call
	options pricefile.Options
	source  string
	replace bool
	// fetched is the origin of what a fetch stores. Whatever an import touches has none.
	fetched string
	changes []*change
}

func (s *Service) importBars(ctx context.Context, call *verb.Call, in ImportInput) (out ImportOutput, err error) {
	j := &job{Service: s, call: call, replace: in.Replace, source: cmp.Or(strings.ToLower(strings.TrimSpace(in.Source)), importedSource)}
	if j.options, err = in.options(call.Now); err != nil {
		return out, err
	}
	files, err := s.uploads.Files(ctx, call, upload.Source{Text: in.Text, Path: in.Path, UploadID: in.UploadID})
	if err != nil {
		return out, err
	}
	if len(files) == 0 && in.Actions == "" {
		out.Ticket, err = s.uploads.Ticket(call, "import_bars")
		return out, err
	}
	files, actions, err := j.readActions(ctx, in, files)
	if err != nil {
		return out, err
	}
	if err := j.readFiles(ctx, files); err != nil {
		return out, err
	}
	if err := j.assign(ctx, actions); err != nil {
		return out, err
	}
	return j.commit(ctx, func() ImportOutput { return j.reply(in.Limit) })
}

func (in ImportInput) options(now time.Time) (pricefile.Options, error) {
	o := pricefile.Options{ThisYear: now.Year(), DateOrder: sheet.Order(in.DateOrder), Duplicates: pricefile.Keep(in.Duplicates)}
	o.DecimalMark = map[string]sheet.Mark{"point": sheet.Point, "comma": sheet.Comma}[in.DecimalMark]
	var faults fault.List
	check := func(field string, err error) {
		if err != nil {
			faults.Add(field, err.Error(), "")
		}
	}
	var err error
	o.Symbol, err = pricefile.ParseSymbol(in.Symbol)
	check("symbol", err)
	o.Currency, err = pricefile.ParseCurrency(in.Currency)
	check("currency", err)
	o.Interval, err = optionalInterval(in.Interval)
	check("interval", err)
	if name := strings.TrimSpace(in.TimeZone); name != "" {
		// "Local" would make the result depend on the server.
		if o.Zone, err = time.LoadLocation(name); err != nil || name == "Local" {
			faults.Add("time_zone", fault.Quote(name)+" is not a time zone.", "Use a name such as America/New_York, Europe/London or UTC.")
		}
	}
	return o, faults.Err("invalid_arguments")
}

func optionalInterval(text string) (series.Interval, error) {
	if text == "" {
		return "", nil
	}
	interval, err := series.ParseInterval(text)
	if err != nil {
		return "", fault.From(err).At("interval")
	}
	return interval, nil
}

func (j *job) reply(limit int) ImportOutput {
	out := ImportOutput{SeriesCount: len(j.changes), Series: make([]Imported, len(j.changes))}
	for i, c := range j.changes {
		out.Series[i] = c.report()
		out.BarCount += out.Series[i].Count
		for _, skip := range out.Series[i].Skipped {
			out.SkippedCount += skip.Count
		}
	}
	if limit == 0 {
		out.Series = verb.Fit(out.Series, verb.PageBytes)
	} else {
		out.Series = out.Series[:min(limit, len(out.Series))]
	}
	if len(out.Series) < out.SeriesCount {
		out.DatasetID = dataset.ID(DatasetKind, catalogueRef)
	}
	return out
}

// maxNotes bounds the notes on a series that many files make up.
const maxNotes = 5

func (c *change) report() Imported {
	r := Imported{
		Symbol: c.symbol, Interval: c.interval, Count: c.given.Count, Skipped: []pricefile.Skip{},
		Outcome: c.outcome, StoredCount: c.after.Count - c.hidden, Adjustment: c.after.Adjustment, Currency: c.after.Currency, Hash: c.after.Hash,
	}
	for _, p := range c.pieces {
		if r.First == nil || p.first.Date < r.First.Date {
			r.First = &p.first
		}
		if r.Last == nil || p.last.Date > r.Last.Date {
			r.Last = &p.last
		}
		r.Skipped = pricefile.AddSkips(r.Skipped, p.skipped...)
		for _, note := range p.notes {
			if len(r.Notes) < maxNotes && !slices.Contains(r.Notes, note) {
				r.Notes = append(r.Notes, note)
			}
		}
	}
	if len(c.actions) > 0 && c.after.Adjustment == series.FromAdjClose {
		r.Notes = append(r.Notes, "The prices have an adjusted close, which already allows for the actions, so they are not applied again.")
	}
	return r
}
