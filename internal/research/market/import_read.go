package market

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"assay/internal/engine/series"
	"assay/internal/extract/sheet"
	"assay/internal/platform/fault"
	"assay/internal/platform/upload"
	"assay/internal/platform/verb"
	"assay/internal/research/market/pricefile"
)

const (
	// maxImportBars bounds one import, whose series wait in memory, encoded, until all are known to be good.
	maxImportBars = 100_000_000
	// readingBytes bounds the files over smallBytes that a process parses at once. A larger file is parsed alone.
	readingBytes, smallBytes = 256 << 20, 4 << 20
	// pooledBytes is the largest buffer kept for the next file.
	pooledBytes = 16 << 20
)

var reading = semaphore.NewWeighted(readingBytes)

// piece is one file's bars of one series.
type piece struct {
	file string
	// ref describes data, but has no hash.
	ref         Ref
	data        []byte
	hundredths  bool
	first, last pricefile.Bar
	skipped     []pricefile.Skip
	notes       []string
}

// readFiles parses the price files, and makes a change for each series in them.
func (j *job) readFiles(ctx context.Context, files []verb.File) error {
	var total int64
	for _, file := range files {
		total += max(file.Size, 0)
	}
	pieces := make([][]*piece, len(files))
	var done, bars atomic.Int64
	err := each(ctx, len(files), func(i int) int64 { return files[i].Size }, func(i int) (err error) {
		size := max(files[i].Size, 0)
		if room := min(size, readingBytes); size > smallBytes {
			if err := reading.Acquire(ctx, room); err != nil {
				return err
			}
			defer reading.Release(room)
		}
		if pieces[i], err = j.readFile(files[i]); err != nil {
			return inFile(files[i].Name, err)
		}
		for _, p := range pieces[i] {
			if bars.Add(int64(p.ref.Count)) > maxImportBars {
				return fault.TooLarge("too_many_rows", "One import holds up to %d bars; import the files in several calls.", maxImportBars)
			}
		}
		j.call.Progress(done.Add(size), total, "Reading prices")
		return nil
	})
	if err != nil {
		return err
	}
	byKey := map[key]*change{}
	for _, p := range slices.Concat(pieces...) {
		k := key{p.ref.Symbol, p.ref.Interval}
		if byKey[k] == nil {
			byKey[k] = &change{key: k}
			j.changes = append(j.changes, byKey[k])
		}
		byKey[k].pieces = append(byKey[k].pieces, p)
	}
	return nil
}

func inFile(name string, err error) error {
	if name == "" {
		return err
	}
	return fault.From(pricefile.Within(name, err)).With("file", name)
}

func (j *job) readFile(file verb.File) (pieces []*piece, err error) {
	options := j.options
	options.Name = file.Name
	found, err := withContent(file, func(data []byte) ([]pricefile.Bars, error) { return pricefile.Read(data, options) })
	for _, b := range found {
		pieces = append(pieces, &piece{
			file: file.Name, ref: describe(Ref{Symbol: b.Symbol, Source: j.source, Currency: b.Currency.Code}, b.Series),
			data: b.Series.Encode(), hundredths: b.Currency.Hundredths, first: b.First, last: b.Last, skipped: b.Skipped, notes: b.Notes,
		})
	}
	return pieces, err
}

// describe fills in what a Ref says of its bars, and clears its hash.
func describe(ref Ref, bars *series.Series) Ref {
	ref.Hash, ref.Interval, ref.Adjustment = "", bars.Interval, bars.Basis()
	ref.Count, ref.First, ref.Last = bars.Len(), bars.Date(0), bars.Date(bars.Len()-1)
	return ref
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// withContent gives a file's bytes to parse, which must not keep them.
func withContent[T any](file verb.File, parse func(data []byte) (T, error)) (parsed T, err error) {
	if file.Size > sheet.MaxBytes {
		return parsed, sheet.TooLarge()
	}
	content, err := file.Open()
	if err != nil {
		return parsed, unreadable(err)
	}
	defer content.Close()
	buffer := buffers.Get().(*bytes.Buffer)
	if room := int(max(file.Size, 0)) + bytes.MinRead; room > buffer.Cap() {
		// Some slack lets the next file of a similar size use it too.
		buffer = bytes.NewBuffer(make([]byte, 0, room+min(room/4, pooledBytes/4)))
	}
	defer func() {
		if buffer.Reset(); buffer.Cap() <= pooledBytes {
			buffers.Put(buffer)
		}
	}()
	if _, err := buffer.ReadFrom(io.LimitReader(content, sheet.MaxBytes+1)); err != nil {
		return parsed, unreadable(err)
	}
	return parse(buffer.Bytes())
}

func unreadable(cause error) error {
	return fault.Invalid("unreadable_file", "The file cannot be read; check that it is a file and that Assay may open it.").Because(cause)
}

// actionsFile returns the file of actions that the arguments give, and the files of prices that are left.
func (j *job) actionsFile(ctx context.Context, in ImportInput, files []verb.File) (verb.File, []verb.File, error) {
	if in.ActionsFile != "" {
		// The prices may be in an earlier file of the same name.
		for i, file := range slices.Backward(files) {
			if file.Name == in.ActionsFile && in.Actions == "" {
				return file, slices.Concat(files[:i], files[i+1:]), nil
			}
		}
		return verb.File{}, nil, fault.Invalid("invalid_arguments",
			"actions_file must name one of the call's files, and cannot be given with actions.").At("actions_file")
	}
	source := upload.Source{Text: in.Actions}
	if strings.HasPrefix(in.Actions, "upl_") && !strings.ContainsAny(in.Actions, ",;\t\n") {
		source = upload.Source{UploadID: in.Actions}
	}
	given, err := j.uploads.Files(ctx, j.call, source)
	if err != nil {
		return verb.File{}, nil, fault.From(err).At("actions")
	}
	if len(given) != 1 {
		return verb.File{}, nil, fault.Invalid("invalid_actions", "The upload of actions has %d files; send one.", len(given)).At("actions")
	}
	return given[0], files, nil
}

// readActions returns the files of prices, and any actions.
func (j *job) readActions(ctx context.Context, in ImportInput, files []verb.File) ([]verb.File, pricefile.Actions, error) {
	if in.Actions == "" && in.ActionsFile == "" {
		return files, nil, nil
	}
	file, files, err := j.actionsFile(ctx, in, files)
	if err != nil {
		return nil, nil, err
	}
	actions, err := withContent(file, func(data []byte) (pricefile.Actions, error) { return pricefile.ReadActions(data, j.options) })
	if err != nil {
		refusal := fault.From(pricefile.Within("Actions", err))
		return nil, nil, refusal.At(cmp.Or(refusal.Field, "actions"))
	}
	// Actions that come alone and name no symbol belong to that of the option or of their file.
	if list, ok := actions[""]; ok && len(files) == 0 {
		delete(actions, "")
		actions[cmp.Or(j.options.Symbol, Symbol(pricefile.Stem(file.Name)))] = list
	}
	return files, actions, nil
}

// assign gives each change its actions. Without prices, it makes a change for each stored series that they name.
func (j *job) assign(ctx context.Context, actions pricefile.Actions) error {
	if len(j.changes) == 0 {
		if err := j.changeStored(ctx, actions); err != nil {
			return err
		}
	}
	used := len(actions) == 0
	for _, c := range j.changes {
		if c.actions = actions[c.symbol]; actions[""] != nil {
			if c.symbol != j.changes[0].symbol {
				return fault.Invalid("invalid_actions",
					"The prices are of several symbols and the actions do not say whose they are; give them a symbol column.").At("actions")
			}
			c.actions = actions[""]
		}
		if j.options.Currency.Hundredths || (len(c.pieces) > 0 && c.pieces[0].hundredths) {
			c.actions = pricefile.InMainUnit(c.actions)
		}
		used = used || len(c.actions) > 0
	}
	if !used {
		return fault.Invalid("invalid_actions", "The actions are those of %s, and none of these is being imported.",
			fault.Some(slices.Sorted(maps.Keys(actions)), listedSymbols)).At("actions")
	}
	return nil
}

func (j *job) changeStored(ctx context.Context, actions pricefile.Actions) error {
	symbols := slices.Sorted(maps.Keys(actions))
	if j.options.Symbol != "" {
		symbols = []string{j.options.Symbol}
	}
	if len(symbols) == 0 || symbols[0] == "" {
		return fault.Invalid("symbol_required", "The actions do not say whose they are; set symbol (--symbol).").At("symbol")
	}
	stored, err := selectRefs(ctx, j.db, j.call.Workspace, symbols)
	if err != nil {
		return err
	}
	found := map[string]bool{}
	for _, k := range slices.SortedFunc(maps.Keys(stored), compareKeys) {
		if (j.options.Interval == "" || k.interval == j.options.Interval) && !j.call.AsOf.Hides(dayOf(stored[k].First)) {
			j.changes, found[k.symbol] = append(j.changes, &change{key: k}), true
		}
	}
	if missing := slices.DeleteFunc(symbols, func(symbol string) bool { return found[symbol] }); len(missing) > 0 {
		return j.UnknownTo(ctx, j.call, "symbol", missing, cmp.Or(j.options.Interval, series.Daily))
	}
	return nil
}

func compareKeys(a, b key) int {
	return cmp.Or(cmp.Compare(a.symbol, b.symbol), cmp.Compare(a.interval, b.interval))
}
