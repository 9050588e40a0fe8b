package dataset

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
)

var cells = [][]any{
	{"A", "2020-01-01T09:30:00", 3.0}, {"=B", "2020-01-02T09:30:00", -1.5}, {"C AND D", "2020-01-02T16:00:00", math.NaN()}, {"E", nil, 3.0},
}

var table = &Table{
	Columns: []Column{{Name: "symbol", Type: Text}, {Name: "date", Type: Date}, {Name: "close", Type: Number}},
	Rows:    len(cells), Cell: func(row, column int) any { return cells[row][column] },
}

func TestQueries(t *testing.T) {
	for _, c := range []struct{ where, sort, want string }{
		{"", "", "A|=B|C AND D|E"},
		{"close > -1.5", "", "A|E"},
		{"not (close > 0)", "", "=B"},
		{`Close = 3 AND symbol <> 'A' OR symbol == "C AND D"`, "", "C AND D|E"},
		{`symbol in ["A", "=B"] and symbol not in ["A"]`, "", "=B"},
		{"close == null or date == null", "", "C AND D|E"},
		{`date <= "2020-01-02" and "2020-01-02T10:00" < date`, "", "C AND D"},
		{"", "close", "=B|A|E|C AND D"},
		{"", "-close, symbol desc", "E|A|=B|C AND D"},
	} {
		result, err := Query{Columns: []string{"symbol"}, Where: c.where, Sort: c.sort}.Apply(t.Context(), table)
		if err != nil {
			t.Fatalf("%+v: %v", c, err)
		}
		var got []string
		for row := range result.Rows {
			got = append(got, result.Cell(row, 0).(string))
		}
		if strings.Join(got, "|") != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestABadQueryGetsEveryFault(t *testing.T) {
	_, err := Query{Columns: []string{"clse"}, Where: `date > 2020-01-01 and date < "1/2/2020" and close == "3" and close`, Sort: "x"}.Apply(t.Context(), table)
	if faults := fault.From(err).Faults; len(faults) != 6 || faults[0].Suggestion != `Did you mean "close"?` {
		t.Errorf("%v", faults)
	}
}

func TestCSVAndPages(t *testing.T) {
	var out strings.Builder
	if err := table.WriteCSV(&out); err != nil || !strings.HasSuffix(out.String(), "'=B,2020-01-02T09:30:00,-1.5\nC AND D,2020-01-02T16:00:00,\nE,,3\n") {
		t.Errorf("%s %v", &out, err)
	}
	page, err := table.Page(verb.Page{Limit: 1, Cursor: "2"}, 0)
	if err != nil || string(page.Rows[0]) != `{"symbol":"C AND D","date":"2020-01-02T16:00:00","close":null}` || *page.NextCursor != "3" {
		t.Errorf("%s %v", page.Rows, err)
	}
	if page, err = table.Page(verb.Page{Cursor: "99"}, 100); err != nil || len(page.Rows) != 0 || page.NextCursor != nil {
		t.Errorf("past the end: %+v %v", page, err)
	}
}

func FuzzQuery(f *testing.F) {
	f.Add(`close in [1, -2, nil] and not (date >= '2020')`, "-close")
	f.Fuzz(func(t *testing.T, where, sort string) {
		result, err := Query{Where: where, Sort: sort}.Apply(t.Context(), table)
		if err != nil && fault.Code(err) != "invalid_query" || err == nil && result.Rows > table.Rows {
			t.Fatal(err)
		}
	})
}

func TestParquetKeepsOrderTypesAndGaps(t *testing.T) {
	rows := [][]any{{"=B", "1969-12-31", 1.5}, {nil, nil, math.NaN()}}
	var file bytes.Buffer
	if err := (&Table{Columns: table.Columns, Rows: 2, Cell: func(r, c int) any { return rows[r][c] }}).WriteParquet(&file); err != nil {
		t.Fatal(err)
	}
	reader := parquet.NewReader(bytes.NewReader(file.Bytes()))
	got := make([]parquet.Row, 2)
	if n, _ := reader.ReadRows(got); n != 2 || fmt.Sprint(reader.Schema().Columns()) != "[[symbol] [date] [close]]" ||
		got[0][0].String() != "=B" || got[0][1].Int32() != -1 || got[0][2].Double() != 1.5 || !got[1][0].IsNull() || !got[1][2].IsNull() {
		t.Errorf("%v\n%v", reader.Schema(), got)
	}
}
