package fetch

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"golang.org/x/net/html/charset"

	"assay/internal/extract"
	"assay/internal/extract/sheet"
	"assay/internal/platform/outbound"
)

// maxValues bounds a reply's values, each of which takes some tens of bytes once it is decoded.
const maxValues = 10_000_000

// valueMarks holds, for each format, the characters that stand between values.
var valueMarks = map[string]string{"json": ",[{", "xml": "<=", "csv": ",;|\t\n"}

// decode turns a reply into jq's values. Its error continues "The provider sent".
func decode(ctx context.Context, body []byte, format string, zipped bool) (value any, err error) {
	if len(bytes.TrimSpace(body)) == 0 {
		return nil, errors.New("an empty page")
	}
	if format != "text" && format != "filing" && strings.HasPrefix(http.DetectContentType(body), "text/html") && !bytes.HasPrefix(body, []byte("<!--")) {
		return nil, fmt.Errorf("a web page in place of %s, which reads %.120q", strings.ToUpper(format), withoutTags(string(body)))
	}
	if zipped {
		if body, err = unzip(body); err != nil {
			return nil, fmt.Errorf("something that is not a zip of one file (%w)", err)
		}
	}
	marks := 0
	for _, mark := range valueMarks[format] {
		marks += bytes.Count(body, []byte{byte(mark)})
	}
	if marks > maxValues {
		return nil, fmt.Errorf("more than %d values, the limit", maxValues)
	}
	switch format {
	case "json":
		err = json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), &value)
	case "xml":
		value, err = decodeXML(body)
	case "csv":
		value, err = decodeCSV(body)
	case "filing":
		value, err = decodeFiling(ctx, body)
	default:
		value = string(body)
	}
	if err != nil {
		return nil, fmt.Errorf("something that is not %s (%w)", strings.ToUpper(format), err)
	}
	return value, nil
}

func unzip(body []byte) ([]byte, error) {
	archive, err := zip.NewReader(bytes.NewReader(body), int64(len(body)))
	if err != nil {
		return nil, err
	}
	// The reader fails a file that expands past its stated size.
	if len(archive.File) != 1 || archive.File[0].UncompressedSize64 > outbound.MaxBodyBytes {
		return nil, fmt.Errorf("it holds %d files, or over %d MiB", len(archive.File), outbound.MaxBodyBytes>>20)
	}
	file, err := archive.File[0].Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// decodeCSV returns the rows that are not blank, each a list of text.
func decodeCSV(body []byte) (any, error) {
	if start := bytes.TrimSpace(body); bytes.HasPrefix(start, []byte("{")) && json.Valid(start) {
		return nil, fmt.Errorf("it is JSON that reads %.120s", start)
	}
	sheets, err := sheet.Open(body, sheet.Options{})
	if err != nil || len(sheets) == 0 {
		return []any{}, err
	}
	table, rows := []any{}, sheets[0].Rows()
	for rows.Next() {
		if !rows.Blank() {
			row := make([]any, len(rows.Cells))
			for i, cell := range rows.Cells {
				row[i] = string(cell)
			}
			table = append(table, row)
		}
	}
	return table, rows.Err()
}

// decodeFiling returns a document's passages, as doc_ingest reads them.
func decodeFiling(ctx context.Context, body []byte) (any, error) {
	if kind := http.DetectContentType(body); !strings.HasPrefix(kind, "text/") {
		return nil, fmt.Errorf("it is %s", kind)
	}
	reader := extract.NewReader("")
	defer reader.Close()
	document, err := reader.Read(ctx, "", body)
	if err != nil {
		return nil, err
	}
	passages := []any{}
	for _, page := range document.Pages {
		for _, passage := range page.Passages {
			passages = append(passages, map[string]any{"text": passage.Text, "page": page.Number})
		}
	}
	return passages, nil
}

const maxXMLDepth = 100

// decodeXML gives an element as its text, or as an object of its children,
// "@attributes" and "#text". A repeated child is a list. Namespaces are dropped.
func decodeXML(body []byte) (any, error) {
	decoder := xml.NewDecoder(bytes.NewReader(body))
	decoder.CharsetReader, decoder.Entity = charset.NewReaderLabel, xml.HTMLEntity
	type element struct {
		members map[string]any
		text    []byte
	}
	for open := []element{{members: map[string]any{}}}; len(open) <= maxXMLDepth; {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		top := &open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			next := element{members: map[string]any{}}
			for _, attribute := range token.Attr {
				if attribute.Name.Space != "xmlns" && attribute.Name.Local != "xmlns" {
					next.members["@"+attribute.Name.Local] = attribute.Value
				}
			}
			open = append(open, next)
		case xml.CharData:
			top.text = append(top.text, token...)
		case xml.EndElement:
			var value any = top.members
			if text := string(bytes.TrimSpace(top.text)); len(top.members) == 0 {
				value = text
			} else if text != "" {
				top.members["#text"] = text
			}
			open = open[:len(open)-1]
			if addMember(open[len(open)-1].members, token.Name.Local, value); len(open) == 1 {
				return open[0].members, nil
			}
		}
	}
	return nil, fmt.Errorf("it is nested over %d deep", maxXMLDepth)
}

func addMember(members map[string]any, name string, value any) {
	switch earlier := members[name].(type) {
	case nil:
		members[name] = value
	case []any:
		members[name] = append(earlier, value)
	default:
		members[name] = []any{earlier, value}
	}
}
