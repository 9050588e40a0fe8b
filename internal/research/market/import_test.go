package market_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"assay/internal/apptest"
	"assay/internal/platform/verb"
	"assay/internal/testenv"
)

type args = apptest.Args

// bars returns a file of bars in January 2024, from a day on, each with one price.
func bars(first int, prices ...float64) string {
	text := "date,open,high,low,close,volume\n"
	for i, price := range prices {
		text += fmt.Sprintf("2024-01-%02d,%[2]v,%[2]v,%[2]v,%[2]v,10\n", first+i, price)
	}
	return text
}

// closes returns the closes that market_get_ohlcv shows.
func closes(t *testing.T, c *apptest.Client, arguments args) string {
	t.Helper()
	var reply struct{ Bars []struct{ Close float64 } }
	c.Call(t, "market_get_ohlcv", arguments).Into(t, &reply)
	return strings.NewReplacer("{", "", "}", "").Replace(fmt.Sprint(reply.Bars))
}

func expect[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func mentions(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q does not mention %q", err, part)
		}
	}
}

// refused checks a refusal whose message does not matter.
func refused(t *testing.T, c *apptest.Client, name string, arguments args, status int, code string) {
	t.Helper()
	expect(t, c.Refused(t, name, arguments, status, code).Message != "", true)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folder writes pairs of a name and a content, and returns their paths.
func folder(t *testing.T, pairs ...string) []string {
	t.Helper()
	var paths []string
	for i := 0; i < len(pairs); i += 2 {
		paths = append(paths, filepath.Join(t.TempDir(), pairs[i]))
		must(t, os.WriteFile(paths[i/2], []byte(pairs[i+1]), 0o600))
	}
	return paths
}

func importFiles(t *testing.T, env apptest.Env, arguments ...string) apptest.Reply {
	t.Helper()
	return apptest.Reply{Body: []byte(env.MustRun(t, append([]string{"import", "--json"}, arguments...)...))}
}

func TestAnImportExtendsOrNeedsReplace(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c, acme := app.As(t, "acme"), args{"symbol": "Acme"}
		outcome := func(text string, replace bool) string {
			return c.Call(t, "import_bars", args{"symbol": "acme", "text": text, "replace": replace, "currency": "usd"}).Text("series.0.outcome")
		}
		expect(t, outcome(bars(2, 2, 3), false), "created")
		expect(t, outcome(bars(3, 3), false), "unchanged")
		expect(t, outcome(bars(3, 3, 4), false), "extended")
		old := c.Call(t, "market_get_ohlcv", acme).Text("dataset_id")
		expect(t, c.Call(t, "get_dataset", args{"dataset_id": old}).Number("rows.2.close"), 4)
		refused(t, app.As(t, "globex"), "get_dataset", args{"dataset_id": old}, 404, "not_found")

		refusal := c.Refused(t, "import_bars", args{"symbol": "acme", "text": bars(4, 5, 6)}, 409, "series_conflict")
		mentions(t, refusal, "2024-01-04 is 5, and was 4", "replace")
		refused(t, c, "import_bars", args{"symbol": "acme", "text": bars(9, 5), "currency": "EUR"}, 409, "series_conflict")
		refused(t, c, "import_bars", args{"symbol": "acme", "text": bars(9, 5), "source": "synthetic"}, 409, "series_conflict")
		expect(t, closes(t, c, acme), "[2 3 4]")

		expect(t, outcome(bars(4, 5, 6), true), "replaced")
		expect(t, closes(t, c, acme), "[5 6]")
		expect(t, c.Call(t, "delete_bars", acme).Text("deleted.0"), "1d")
		refused(t, c, "market_get_ohlcv", acme, 404, "not_found")
		refused(t, c, "get_dataset", args{"dataset_id": old}, 404, "not_found")
	})
}

func TestRacingImportsKeepEachOthersBars(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c := app.As(t, "acme")
		var racers sync.WaitGroup
		for day := 1; day <= 8; day++ {
			racers.Go(func() {
				expect(t, c.Try(t, "import_bars", args{"symbol": "A", "text": bars(day, float64(day))}).Status, http.StatusOK)
			})
		}
		racers.Wait()
		expect(t, closes(t, c, args{"symbol": "A"}), "[1 2 3 4 5 6 7 8]")
	})
}

func TestABadFileStoresNothing(t *testing.T) {
	env := apptest.NewEnv(t, "")
	output := env.Run(t, append([]string{"import"}, folder(t, "good.csv", bars(1, 1, 2), "bad.csv", bars(1, 1, -2))...)...)
	if output.Status != 1 || !strings.Contains(output.Stderr, "bad.csv: Line 3") {
		t.Errorf("got %+v", output)
	}
	expect(t, apptest.Reply{Body: []byte(env.MustRun(t, "call", "session_context", "{}"))}.Get("symbol_count"), any(0.0))
	must(t, filepath.WalkDir(env["ASSAY_DATA_DIR"], func(path string, entry fs.DirEntry, err error) error {
		if len(entry.Name()) == 64 {
			t.Errorf("the blob %s was left", path)
		}
		return err
	}))
}

func TestFilesOfOneSymbolAreJoined(t *testing.T) {
	env := apptest.NewEnv(t, "")
	reply := importFiles(t, env, append(folder(t, "b.csv", bars(2, 2, 3), "a.csv", bars(1, 1, 2), "c.csv", bars(4, 4)), "--symbol", "X")...)
	expect(t, fmt.Sprint(reply.Len("series"), reply.Get("series.0.count"), reply.Get("series.0.first.close"), reply.Get("series.0.last.close")), "1 4 1 4")
	output := env.Run(t, append([]string{"import", "--replace"}, folder(t, "x.csv", bars(1, 1), "x.csv", bars(1, 2))...)...)
	if output.Status != 1 || !strings.Contains(output.Stderr, "disagree") {
		t.Errorf("got %+v", output)
	}
}

const split = "date,type,value\n2024-01-03,split,2\n"

func TestActions(t *testing.T) {
	c, a := apptest.New(t).As(t, "acme"), args{"symbol": "A"}
	refused(t, c, "import_bars", args{"symbol": "A", "actions": split}, 404, "not_found")
	c.Call(t, "import_bars", args{"symbol": "A", "text": bars(1, 100, 100, 50)})
	expect(t, c.Call(t, "import_bars", args{"symbol": "A", "actions": split}).Text("series.0.adjustment"), "actions")
	c.Call(t, "import_bars", args{"symbol": "A", "text": bars(4, 25), "actions": "2024-01-04,dividend,25"})
	expect(t, closes(t, c, a), "[25 25 25 25]")
	expect(t, closes(t, c, args{"symbol": "A", "adjusted": false}), "[100 100 50 25]")

	refused(t, c, "import_bars", args{"symbol": "A", "actions": "2024-01-03,split,4"}, 409, "series_conflict")
	c.Call(t, "import_bars", args{"symbol": "A", "actions": split, "replace": true})
	expect(t, closes(t, c, a), "[50 50 50 25]")
	refused(t, c, "import_bars", args{"symbol": "B", "text": bars(1, 50, 50, 50), "actions": split}, 422, "already_adjusted")
	refused(t, c, "import_bars", args{"text": "symbol,date,close\nC,2024-01-02,5\nD,2024-01-02,5\n", "actions": split}, 422, "invalid_actions")

	c.Call(t, "import_bars", args{"symbol": "P", "text": bars(1, 200, 100), "actions": "2024-01-02,dividend,100", "currency": "GBp"})
	expect(t, closes(t, c, args{"symbol": "P"}), "[1 1]")
	refused(t, c, "import_bars", args{"symbol": "P", "text": bars(3, 100)}, 409, "series_conflict")
}

func TestUploads(t *testing.T) {
	app := apptest.New(t)
	c := app.As(t, "acme")
	upload := func(name, text string) string {
		ticket := c.Call(t, "import_bars", nil)
		expect(t, c.Do(t, http.MethodPut, ticket.Text("upload_url")+name, text).Status, http.StatusOK)
		return ticket.Text("upload_id")
	}
	c.Call(t, "import_bars", args{"upload_id": upload("a.csv", bars(1, 100, 100, 50)), "actions": upload("splits.csv", split)})
	expect(t, closes(t, c, args{"symbol": "A"}), "[50 50 50]")

	paths := folder(t, "b.csv", bars(1, 100, 100, 50), "b.csv", split)
	importFiles(t, apptest.NewEnv(t, "", "ASSAY_URL", app.URL, "ASSAY_API_KEY", c.Key), paths[0], "--actions", paths[1])
	expect(t, closes(t, c, args{"symbol": "B"}), "[50 50 50]")
}

func TestEveryBadOptionIsReportedAtOnce(t *testing.T) {
	bad := args{"text": bars(1, 1), "symbol": "a<b", "currency": "dollars", "time_zone": "Mars/Base", "interval": "soon"}
	expect(t, len(apptest.New(t).As(t, "acme").Refused(t, "import_bars", bad, 422, "invalid_arguments").Faults), 4)
}

func TestManySymbolsKeepRepliesSmall(t *testing.T) {
	apptest.EachDatabase(t, func(t *testing.T, app *apptest.App) {
		c, text := app.As(t, "acme"), "symbol,date,close\n"
		for i := range 130 {
			text += fmt.Sprintf("S%03d,2024-01-02,5\n", i)
		}
		imported, held := c.Call(t, "import_bars", args{"text": text}), c.Call(t, "session_context", nil)
		unknown := c.Try(t, "market_get_ohlcv", args{"symbol": "S1299"})
		mentions(t, unknown.Refusal(t), `Did you mean "S129"`, "S000", "and 80 more")
		for _, reply := range []apptest.Reply{imported, held, unknown} {
			expect(t, len(reply.Body) < verb.MaxReplyBytes, true)
		}
		expect(t, imported.Number("series_count")+held.Number("symbol_count"), 260)
		expect(t, c.Call(t, "get_dataset", args{"dataset_id": imported.Text("dataset_id"), "sort": "-symbol"}).Text("rows.0.symbol"), "S129")
	})
}

func TestWorkbooksAndParquetGiveTheSameSeriesAsCSV(t *testing.T) {
	paths := folder(t, "csv.csv", "date,close\n2024-01-15,1.234\n2024-01-16,2.125\n", "book.xlsx", "", "columns.parquet", "")
	book := excelize.NewFile()
	must(t, book.SetCellValue("Sheet1", "A1", "Read me"))
	for _, name := range []string{"One", "Two"} {
		_, err := book.NewSheet(name)
		must(t, err)
		for i, row := range [][]any{{"Date", "Close"}, {45306, 1.234}, {45307, 2.125}} {
			must(t, book.SetSheetRow(name, fmt.Sprint("B", i+2), &row))
		}
	}
	must(t, book.SaveAs(paths[1]))
	type row struct {
		Close float32 `parquet:"close"`
		Index int64   `parquet:"__index_level_0__,timestamp(millisecond)"`
	}
	must(t, parquet.WriteFile(paths[2], []row{{1.234, 1705276800000}, {2.125, 1705363200000}}))

	reply := importFiles(t, apptest.NewEnv(t, ""), paths...)
	for i, symbol := range []string{"CSV", "ONE", "TWO", "COLUMNS"} {
		expect(t, reply.Text(fmt.Sprintf("series.%d.symbol", i)), symbol)
		expect(t, reply.Text(fmt.Sprintf("series.%d.hash", i)), reply.Text("series.0.hash"))
	}
}

func TestTheManualsExamples(t *testing.T) {
	page, err := os.ReadFile(testenv.Repo(t, "docs/prices.md"))
	must(t, err)
	files := regexp.MustCompile("(?s)```csv\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	paths := folder(t, "AAPL.csv", files[0][1], "MSFT.csv", files[1][1], "C.csv", files[2][1], "splits-and-dividends.csv", files[3][1], "as-traded.csv", files[0][1])
	env := apptest.NewEnv(t, "")
	reply := importFiles(t, env, paths[:3]...)
	expect(t, reply.Text("series.1.hash")+reply.Text("series.2.hash"), strings.Repeat(reply.Text("series.0.hash"), 2))
	table := strings.Fields(env.MustRun(t, "import", paths[4], "--symbol", "AAPL", "--actions", paths[3]))
	expect(t, strings.Join(table[7:], " "), "AAPL 1d 2 2024-01-15 2024-01-16 actions extended")
	read := env.MustRun(t, "call", "market_get_ohlcv", `{"symbol": "AAPL", "start": "2024-01-02", "end": "2024-01-31"}`)
	expect(t, apptest.Reply{Body: []byte(read)}.Number("bars.1.close"), 1014.5)
}
