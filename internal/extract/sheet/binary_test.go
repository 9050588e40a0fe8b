package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"pgregory.net/rapid"

	"assay/internal/platform/fault"
)

// xlsx returns a workbook of one worksheet and its shared strings.
func xlsx(t testing.TB, worksheet, shared string) []byte {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range map[string]string{
		"[Content_Types].xml": "<Types/>",
		"_rels/.rels":         `<Relationships><Relationship Id="a" Type="x/officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Type="x/worksheet" Target="/xl/one.xml"/>` +
			`<Relationship Id="b" Type="x/sharedStrings" Target="strings.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook xmlns:r="r"><workbookPr date1904="1"/><sheets><sheet name="One" r:id="a"/></sheets></workbook>`,
		"xl/one.xml":      worksheet, "xl/strings.xml": shared,
	} {
		part, err := archive.Create(name)
		if err == nil {
			_, err = part.Write([]byte(content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

const (
	someStrings = `<sst><si><r><t>AT</t></r><r><t xml:space="preserve">&amp;T_x0021_</t></r><rPh><t>reading</t></rPh></si><si/></sst>`
	someCells   = `<x:worksheet><x:sheetData><x:row r="2"><x:c r="B2" t="s"><x:v>0</x:v></x:c><x:c><x:f>1+1</x:f><x:v>2</x:v></x:c></x:row>
		<x:row><x:c t='inlineStr'><x:is><x:t><![CDATA[a,<b]]></x:t></x:is></x:c><x:c r="C3" t="e"><x:v>#N/A</x:v></x:c><x:c r="Z3" s="1"/></x:row>
		<x:row r="4"/><x:row r="5"><x:c r="C5"><x:v>1E-3</x:v></x:c></x:row></x:sheetData>
		<x:mergeCells><x:mergeCell ref="B2:B3"/><x:mergeCell ref="C5:D5"/></x:mergeCells></x:worksheet>`
)

func TestWorksheetMarkup(t *testing.T) {
	sheets, err := Open(xlsx(t, someCells, someStrings), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := dump(sheets[0].Rows()), "1: 2:|AT&T!|2 3:a,<b|AT&T!|#N/A 4: 5:||1E-3"; got != want || !sheets[0].Date1904 {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestCraftedWorkbooksAreRefused(t *testing.T) {
	rows := func(text string) string { return "<worksheet><sheetData>" + text + "</sheetData></worksheet>" }
	long := "<sst><si><t>" + strings.Repeat("x", 1<<20) + "</t></si></sst>"
	for name, c := range map[string]struct{ worksheet, shared, want string }{
		"cut short":       {someCells[:200], someStrings, "unreadable_file"},
		"strings cut":     {someCells, someStrings[:len(someStrings)-6], "unreadable_file"},
		"far row":         {rows(`<row r="999999999"/>`), someStrings, "unreadable_file"},
		"far column":      {rows(`<row><c r="ZZZZZZZZ1"/></row>`), someStrings, "unreadable_file"},
		"a row twice":     {rows(`<row r="1"/><row r="1"/>`), someStrings, "unreadable_file"},
		"no such string":  {rows(`<row><c t="s"><v>2</v></c></row>`), someStrings, "unreadable_file"},
		"one string, oft": {rows("<row>" + strings.Repeat(`<c t="s"><v>0</v></c>`, 10_000) + "</row>"), long, "file_too_large"},
	} {
		if _, err := Open(xlsx(t, c.worksheet, c.shared), Options{}); fault.Code(err) != c.want {
			t.Errorf("%s gave %v, want %s", name, err, c.want)
		}
	}
}

func checkOpens(t *testing.T, data []byte) {
	t.Helper()
	sheets, err := Open(data, Options{})
	if fault.Code(err) == "internal_error" {
		t.Fatal(err)
	}
	for i := 0; i < len(sheets) && err == nil; i++ {
		if len(sheets[i].Text) > freeBytes+maxExpansion*len(data) {
			t.Fatalf("%d bytes became %d", len(data), len(sheets[i].Text))
		}
		for rows := sheets[i].Rows(); rows.Line < 100 && rows.Next(); {
			continue
		}
	}
}

// FuzzWorkbook changes the parts and not the archive, whose checksums would stop every change.
func FuzzWorkbook(f *testing.F) {
	f.Add(someCells, someStrings)
	f.Fuzz(func(t *testing.T, worksheet, shared string) { checkOpens(t, xlsx(t, worksheet, shared)) })
}

// everyEncoding returns a Parquet file with a column in each encoding, and its text.
func everyEncoding(t testing.TB, rows int, options ...parquet.WriterOption) (data []byte, text string) {
	t.Helper()
	type row struct {
		Delta  int64    `parquet:"delta,delta"`
		Split  float64  `parquet:"split,split"`
		Maybe  *float64 `parquet:"maybe,optional"`
		Prefix string   `parquet:"prefix,delta"`
		Word   string   `parquet:"word,dict"`
		Name   string   `parquet:"name"`
		Flag   bool     `parquet:"flag"`
	}
	all, lines := make([]row, rows), []string{"1:delta|split|maybe|prefix|word|name|flag"}
	for i := range all {
		r, maybe := row{int64(i * i), float64(i) / 4, nil, fmt.Sprint("ab", i), fmt.Sprint("w", i%3), fmt.Sprint("n", i), i%2 == 0}, ""
		if i%3 > 0 {
			r.Maybe, maybe = new(float64(i)), strconv.Itoa(i)
		}
		all[i], lines = r, append(lines, fmt.Sprintf("%d:%d|%v|%s|%s|%s|%s|%t", i+2, r.Delta, r.Split, maybe, r.Prefix, r.Word, r.Name, r.Flag))
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, all, options...); err != nil {
		t.Fatal(err)
	}
	return file.Bytes(), strings.Join(lines, " ")
}

func TestParquetEncodings(t *testing.T) {
	for version := 1; version <= 2; version++ {
		data, want := everyEncoding(t, 2000, parquet.DataPageVersion(version), parquet.PageBufferSize(2000),
			parquet.MaxRowsPerRowGroup(700), parquet.Compression(&parquet.Zstd))
		if got := dump(open(t, data)[0].Rows()); got != want {
			t.Errorf("pages of version %d gave %.300s", version, got)
		}
	}
}

func TestCountsThatWouldExhaustMemoryAreRefused(t *testing.T) {
	huge := binary.AppendUvarint(nil, math.MaxInt32-1)
	for name, footer := range map[string][]byte{
		"a long list":  append([]byte{0x29, 0xfc}, huge...),
		"deep nesting": bytes.Repeat([]byte{0xfc}, 1<<20),
	} {
		data := append(binary.LittleEndian.AppendUint32(append([]byte("PAR1"), footer...), uint32(len(footer))), "PAR1"...)
		if _, err := Open(data, Options{}); fault.Code(err) != "unreadable_file" {
			t.Errorf("%s gave %v", name, err)
		}
	}
	prefixes, err := parquet.DeltaBinaryPacked.EncodeInt32(nil, []int32{0, 1 << 30, 1 << 30})
	if err != nil {
		t.Fatal(err)
	}
	for encoding, page := range map[format.Encoding][]byte{
		format.RLEDictionary:     append([]byte{0}, huge...),
		format.DeltaBinaryPacked: append(append([]byte{0x80, 1, 4}, huge...), 0),
		format.DeltaByteArray:    bytes.Repeat(prefixes, 2),
	} {
		if checkValues(encoding, page, 10, newBudget(nil, MaxBytes)) == nil {
			t.Errorf("%s was not held to its count", encoding)
		}
	}
}

func FuzzParquet(f *testing.F) {
	for version := 1; version <= 2; version++ {
		data, _ := everyEncoding(f, 9, parquet.DataPageVersion(version))
		f.Add(data)
	}
	f.Fuzz(checkOpens)
}

// FuzzParquetPage reaches the decoders, which a page's checksum hides from FuzzParquet.
func FuzzParquetPage(f *testing.F) {
	f.Add(uint8(format.DeltaByteArray), uint8(0), []byte{0x80, 1, 4, 1, 0, 0x80, 1, 4, 1, 2, 'a'})
	f.Add(uint8(format.RLE), uint8(3), []byte{2, 0, 0, 0, 2, 1})
	kinds := []parquet.Type{parquet.ByteArrayType, parquet.Int32Type, parquet.DoubleType, parquet.BooleanType, parquet.FixedLenByteArrayType(4)}
	f.Fuzz(func(t *testing.T, encoding, kind uint8, page []byte) {
		chosen := kinds[int(kind)%len(kinds)]
		c := columnReader{kind: chosen, out: &column{valueFormat: formatOf(chosen, nil)}, unpacked: newBudget(nil, 1<<20), text: newBudget(nil, 1<<20)}
		err := func() (err error) {
			defer refuseDamage("Parquet", &err)
			return c.appendValues(format.Encoding(encoding), page, nil, 3, 3)
		}()
		if err == nil && c.out.len() != 3 {
			t.Fatalf("got %d cells", c.out.len())
		}
	})
}

func TestPlainRowsOfParquetAgreeWithTheirCells(t *testing.T) {
	type row struct {
		At     int64   `parquet:"at,timestamp(millisecond)"`
		Double float64 `parquet:"double"`
		Single float32 `parquet:"single"`
		Small  int32   `parquet:"small"`
		Cents  int64   `parquet:"cents,decimal(2:18)"`
	}
	note := parquet.KeyValueMetadata("pandas", `{"columns":[{"field_name":"at","metadata":{"timezone":"-03:30"}}]}`)
	rapid.Check(t, func(r *rapid.T) {
		var file bytes.Buffer
		value := row{
			rapid.Int64Range(-5e12, 5e12).Draw(r, "at"), float64(rapid.Int64().Draw(r, "double")) / 7, float32(rapid.Int32().Draw(r, "single")) / 7,
			rapid.Int32().Draw(r, "small"), rapid.Int64Range(-1e15, 1e15).Draw(r, "cents"),
		}
		if err := parquet.Write(&file, []row{value}, note); err != nil {
			r.Fatal(err)
		}
		rows, numbers := open(t, file.Bytes())[0].Rows(), make([]float64, 5)
		rows.Next()
		stamp, ok := rows.NextPlain([]Field{PlainStamp, PlainNumber, PlainNumber, PlainNumber, PlainNumber}, Point, numbers)
		rows.Unread()
		rows.Next()
		if want, _ := new(DateFormat).Stamp(rows.Cell(0)); !ok || stamp != want || rows.Line != 2 {
			r.Fatalf("%q was read as %v", rows.Cells, stamp)
		}
		for i := 1; i < len(numbers); i++ {
			if want, _ := Point.Number(rows.Cell(i)); numbers[i] != want {
				r.Fatalf("%q was read as %v", rows.Cells, numbers)
			}
		}
	})
}
