package sheet

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/format"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"assay/internal/platform/fault"
)

func open(t *testing.T, data []byte) []*Sheet {
	t.Helper()
	sheets, err := Open(data, Options{Shown: true})
	if err != nil {
		t.Fatal(err)
	}
	return sheets
}

// dump shows each row as its line and its cells.
func dump(rows *Rows) string {
	var out []string
	for rows.Next() {
		out = append(out, fmt.Sprintf("%d:%s", rows.Line, bytes.Join(rows.Cells, []byte("|"))))
	}
	return strings.Join(out, " ")
}

func TestDelimitedText(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("é\tb\r\n1\t2\r\n")
	for text, want := range map[string]string{
		"a,b\r\n1,2\r3,4\n\n5,6":                   "1:a|b 2:1|2 3:3|4 4: 5:5|6",
		"\ufeffa;b\n1,5;2,5\n":                     "1:a|b 2:1,5|2,5",
		"1,5;2,5\n3,5;4,5\n":                       "1:1,5|2,5 2:3,5|4,5",
		"one; two\na,b\n1,2\n3,4\n":                "1:one; two 2:a|b 3:1|2 4:3|4",
		gzipped("a,b\n1,2\n"):                      "1:a|b 2:1|2",
		utf16:                                      "1:é|b 2:1|2",
		"a, \"x,\"\"y\"\"\" ,c\n\"1\n2\",b,c\nd,,": "1:a|x,\"y\"|c 2:1\n2|b|c 4:d||",
		"5\" disk,\"a\" b\n\"open,c\n":             "1:5\" disk|\"a\" b 2:\"open|c",
		"=\"007\",=1\n":                            "1:007|=1",
		"caf\xe9,b\n":                              "1:café|b",
	} {
		if got := dump(open(t, []byte(text))[0].Rows()); got != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestCellsKnowWhereTheyAre(t *testing.T) {
	s := open(t, []byte("a,b\n x ,\"y,z\"\n"))[0]
	rows := s.Rows()
	rows.Next()
	rows.Next()
	for i, want := range []string{"x", "y,z"} {
		if start, end := rows.Span(i); string(s.Text[start:end]) != want {
			t.Errorf("cell %d spans %q, want %q", i, s.Text[start:end], want)
		}
	}
	if got := CellName(0, rows.Line) + CellName(25, 2) + CellName(26, 2) + CellName(702, 2); got != "A2Z2AA2AAA2" {
		t.Errorf("names are %s", got)
	}
}

func TestRowsAgreeWithTheStandardWriter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := rapid.SliceOfN(rapid.SliceOfN(rapid.StringMatching(`[a1,"\n é]{0,5}`), 2, 4), 1, 8).Draw(t, "table")
		var text bytes.Buffer
		if err := csv.NewWriter(&text).WriteAll(table); err != nil {
			t.Fatal(err)
		}
		s := &Sheet{Text: text.Bytes(), Separator: ','}
		rows := s.Rows()
		for _, want := range table {
			if !rows.Next() || len(rows.Cells) != len(want) {
				t.Fatalf("row %q is %q", want, rows.Cells)
			}
			for i := range want {
				if string(rows.Cells[i]) != strings.TrimSpace(want[i]) {
					t.Fatalf("row %q is %q", want, rows.Cells)
				}
			}
		}
		var parts []string
		for _, part := range s.Rows().Split(rapid.IntRange(1, 20).Draw(t, "size")) {
			parts = append(parts, dump(part.Rows))
		}
		if got, want := strings.Join(parts, " "), dump(s.Rows()); got != want {
			t.Fatalf("in parts %q, whole %q", got, want)
		}
	})
}

func TestWorkbook(t *testing.T) {
	book := excelize.NewFile()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	style, err := book.NewStyle(&excelize.Style{NumFmt: 4})
	must(err)
	must(book.SetSheetRow("Sheet1", "B2", &[]any{"two\nlines", 1234.567}))
	must(book.SetCellStyle("Sheet1", "C2", "C2", style))
	must(book.SetCellValue("Sheet1", "A3", time.Date(2024, 1, 15, 0, 0, 0, 0, time.UTC)))
	_, err = book.NewSheet("Old")
	must(err)
	must(book.SetSheetVisible("Old", false))
	data, err := book.WriteToBuffer()
	must(err)

	sheets := open(t, data.Bytes())
	if got, want := dump(sheets[0].Rows()), "1: 2:|two\nlines|1234.567 3:45306"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	rows := sheets[0].Rows()
	rows.Next()
	rows.Next()
	if got := CellName(2, rows.Line) + " " + string(rows.Shown(2)); got != "C2 1,234.57" {
		t.Errorf("the cell is shown as %s", got)
	}
	if len(sheets) != 2 || sheets[0].Hidden || !sheets[1].Hidden || sheets[1].Name != "Old" {
		t.Errorf("sheets are %+v", sheets)
	}
}

func TestParquet(t *testing.T) {
	type row struct {
		Day    int32    `parquet:"day,date"`
		At     int64    `parquet:"at,timestamp(millisecond)"`
		Name   string   `parquet:"name"`
		Single float32  `parquet:"single"`
		Maybe  *float64 `parquet:"maybe,optional"`
		List   []int32  `parquet:"list"`
		Cents  int64    `parquet:"cents,decimal(2:10)"`
	}
	var data bytes.Buffer
	note := parquet.KeyValueMetadata("pandas", `{"columns":[{"field_name":"at","metadata":{"timezone":"+09:00"}}]}`)
	if err := parquet.Write(&data, []row{{19737, 1705276800000, "a,b", 0.1, nil, []int32{1, 2}, -125}}, note); err != nil {
		t.Fatal(err)
	}
	want := "1:day|at|name|single|maybe|list|cents 2:2024-01-15|2024-01-15T09:00:00+09:00|a,b|0.1|||-125e-2"
	if got := dump(open(t, data.Bytes())[0].Rows()); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if _, err := Open(data.Bytes()[:data.Len()/2], Options{}); fault.Code(err) != "unreadable_file" {
		t.Errorf("half a file gave %v", err)
	}
}

func TestDamagedParquetIsRefusedOrRead(t *testing.T) {
	type row struct{ Close float64 }
	for _, codec := range []compress.Codec{&parquet.Snappy, &parquet.Gzip, &parquet.Brotli, &parquet.Zstd, &parquet.Lz4Raw} {
		var file bytes.Buffer
		if err := parquet.Write(&file, make([]row, 500), parquet.Compression(codec)); err != nil {
			t.Fatal(err)
		}
		if got := strings.Count(dump(open(t, file.Bytes())[0].Rows()), ":0"); got != 500 {
			t.Errorf("%s: %d rows", codec, got)
		}
		for i := 4; i < 140; i++ {
			damaged := bytes.Clone(file.Bytes())
			damaged[i] ^= 0x55
			if _, err := Open(damaged, Options{}); fault.Code(err) == "internal_error" {
				t.Errorf("%s, byte %d: %v", codec, i, err)
			}
		}
	}
	unpacks := func(codec format.CompressionCodec, page []byte, size int) bool {
		_, err := unpack(nil, codec, page, size)
		return err == nil
	}
	for codec, compressor := range map[format.CompressionCodec]compress.Codec{format.Gzip: &parquet.Gzip, format.Lz4Raw: &parquet.Lz4Raw, format.Zstd: &parquet.Zstd} {
		page, err := compressor.Encode(nil, make([]byte, 1000))
		if err != nil || !unpacks(codec, page, 1000) || unpacks(codec, page, 999) {
			t.Errorf("%s: a page was not held to its size (%v)", codec, err)
		}
	}
}

func TestUnreadableAndOversizedFiles(t *testing.T) {
	archive := func(size uint64) string {
		var data bytes.Buffer
		w := zip.NewWriter(&data)
		if _, err := w.CreateRaw(&zip.FileHeader{Name: "a.csv", UncompressedSize64: size}); err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		return data.String()
	}
	for data, want := range map[string]string{
		archive(0): "unreadable_file", archive(MaxWorkbookBytes + 1): "file_too_large", "PK\x03\x04 cut": "unreadable_file",
		"\xd0\xcf\x11\xe0": "unreadable_file", "\x1f\x8b": "unreadable_file", "\x89PNG\x00": "unreadable_file",
	} {
		if _, err := Open([]byte(data), Options{}); fault.Code(err) != want {
			t.Errorf("%q gave %v, want %s", data, err, want)
		}
	}
	rows := open(t, bytes.Repeat([]byte(","), MaxColumns))[0].Rows()
	if rows.Next() || fault.Code(rows.Err()) != "too_many_columns" {
		t.Errorf("a row past the limit gave %v", rows.Err())
	}
}

// FuzzNextPlain checks that the one-pass reader never differs from the general one.
func FuzzNextPlain(f *testing.F) {
	f.Add([]byte("2024-01-15,x,12.5,7\n2024-01-15T09:30:00+05:30,,12345678.123456789,0.5\r\n2024-01-16,\"a\",1,2\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		plain := (&Sheet{Text: text, Separator: ','}).Rows()
		numbers := make([]float64, 4)
		for {
			general := plain.Clone()
			stamp, ok := plain.NextPlain([]Field{PlainStamp, PlainText, PlainNumber, PlainNumber}, Point, numbers)
			if !general.Next() {
				return
			}
			if !ok {
				plain.Next()
				continue
			}
			w, _ := readWritten(general.Cell(0))
			day, _ := new(DateFormat).day(&w, "")
			w.clock.Local += day
			a, _ := parseFloat(general.Cell(2))
			b, _ := parseFloat(general.Cell(3))
			if len(general.Cells) != 4 || !bytes.Equal(plain.Cell(1), general.Cell(1)) || stamp != w.clock || a != numbers[2] || b != numbers[3] || plain.pos != general.pos || plain.Line != general.Line {
				t.Fatalf("%q was read as %v and %v", general.Cells, stamp, numbers)
			}
		}
	})
}

func gzipped(text string) string {
	var file bytes.Buffer
	packer := gzip.NewWriter(&file)
	_, _ = packer.Write([]byte(text)) // A buffer takes everything.
	_ = packer.Close()
	return file.String()
}
