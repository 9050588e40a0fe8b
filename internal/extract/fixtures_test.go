package extract_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
	"testing"
)

func zipped(t testing.TB, name, content string) []byte {
	t.Helper()
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	part, err := archive.Create(name)
	if err == nil {
		_, err = part.Write([]byte(content))
	}
	if err != nil || archive.Close() != nil {
		t.Fatal("zip:", err)
	}
	return file.Bytes()
}

func gzipped(t testing.TB, data []byte) []byte {
	t.Helper()
	var file bytes.Buffer
	packer := gzip.NewWriter(&file)
	if _, err := packer.Write(data); err != nil || packer.Close() != nil {
		t.Fatal("gzip:", err)
	}
	return file.Bytes()
}

func docx(t testing.TB, body string) []byte {
	return zipped(t, "word/document.xml", `<w:document xmlns:w="w"><w:body>`+body+`</w:body></w:document>`)
}

// pdfOf returns a PDF of objects numbered from 1, of which the first is the catalogue.
func pdfOf(trailer string, objects ...string) []byte {
	file, table := bytes.NewBufferString("%PDF-1.4\n"), ""
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", file.Len())
		fmt.Fprintf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	fmt.Fprintf(file, "xref\n0 %d\n0000000000 65535 f \n%strailer\n<</Size %[1]d/Root 1 0 R%[3]s>>\nstartxref\n%d\n%%%%EOF\n", len(objects)+1, table, trailer, file.Len())
	return file.Bytes()
}

func stream(entries, content string) string {
	return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", entries, len(content), content)
}

// pdfPages returns the objects of a PDF of letter-sized pages, each with some entries and drawn by a content stream.
func pdfPages(entries string, streams ...string) []string {
	objects, kids := []string{"<</Type/Catalog/Pages 2 0 R>>", ""}, ""
	for _, content := range streams {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]%s/Contents %d 0 R"+
			"/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>", entries, len(objects)+2), content)
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d>>", kids, len(streams))
	return objects
}

// drawn returns the drawing of lines 14 points apart from the top, each a list of "x text" parted by bars.
func drawn(lines ...string) string {
	var content strings.Builder
	for i, line := range lines {
		for piece := range strings.SplitSeq(line, "|") {
			x, text, _ := strings.Cut(piece, " ")
			fmt.Fprintf(&content, "BT /F 10 Tf %s %d Td (%s) Tj ET\n", x, 600-14*i, text)
		}
	}
	return content.String()
}
