package sheet

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/zip"
	"github.com/xuri/excelize/v2"

	"assay/internal/platform/fault"
)

const (
	// maxSheets bounds the worksheets of a workbook.
	maxSheets = 5000
	// maxIndexBytes bounds a part that lists other parts.
	maxIndexBytes = 16 << 20
)

// workbook is an open xlsx archive.
type workbook struct {
	// parts are by their names in lower case, as the format ignores case.
	parts map[string]*zip.File
	// unpacked bounds the parts, and text the cells made of them.
	unpacked, text *budget
	// shared has the shared strings, as appendCell writes them.
	shared cells
	// quotesText is true if text is to be told from numbers by its quotes.
	quotesText bool
}

func openWorkbook(data []byte, options Options) (sheets []*Sheet, err error) {
	defer refuseDamage("xlsx", &err)
	book, err := openArchive(data, cmp.Or(options.MaxBytes, MaxWorkbookBytes))
	if err != nil {
		return nil, err
	}
	book.quotesText = options.Shown
	if sheets, err = book.sheets(); err != nil || !options.Shown {
		return sheets, err
	}
	count := 0
	for _, s := range sheets {
		count += bytes.Count(s.Text, []byte(",")) + bytes.Count(s.Text, []byte("\n"))
	}
	if options.MaxCells > 0 && count > options.MaxCells {
		return nil, fault.TooLarge("file_too_large", "The workbook has more than the limit of %d cells; split it into smaller files.", options.MaxCells)
	}
	return sheets, book.show(data, sheets)
}

// openArchive refuses a zip that is no workbook, or that unpacks to too much.
// The zip reader holds each part to the size it declares.
func openArchive(data []byte, most int) (*workbook, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	book := &workbook{parts: map[string]*zip.File{}, unpacked: newBudget(data, most), text: newBudget(data, most)}
	declared := newBudget(data, most)
	for _, part := range archive.File {
		if err := declared.spend(int(min(part.UncompressedSize64, MaxBytes))); err != nil {
			return nil, err
		}
		book.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	if book.parts["[content_types].xml"] == nil {
		return nil, notWorkbook()
	}
	return book, nil
}

func notWorkbook() error {
	return unreadable("The file is a zip archive and not an xlsx workbook; unpack it, or save it as xlsx or CSV.")
}

// read returns a part of up to most bytes, with room for one byte more.
func (b *workbook) read(name string, most uint64) ([]byte, error) {
	part := b.parts[strings.ToLower(name)]
	if part == nil || part.UncompressedSize64 > most {
		return nil, errors.New("a part is missing or too large")
	}
	if err := b.unpacked.spend(int(part.UncompressedSize64)); err != nil {
		return nil, err
	}
	content, err := part.Open()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	// Reading to the end checks the part's checksum.
	buffer := bytes.NewBuffer(make([]byte, 0, part.UncompressedSize64+bytes.MinRead))
	_, err = io.Copy(buffer, content)
	return buffer.Bytes(), err
}

func (b *workbook) unmarshal(name string, into any) error {
	content, err := b.read(name, maxIndexBytes)
	if err != nil {
		return err
	}
	return xml.Unmarshal(content, into)
}

// links returns the parts that one refers to, by id and by the last word of their type.
func (b *workbook) links(from string) (byID, byType map[string]string, err error) {
	var list struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	folder, name := path.Split(from)
	err = b.unmarshal(folder+"_rels/"+name+".rels", &list)
	byID, byType = map[string]string{}, map[string]string{}
	for _, link := range list.Relationship {
		target, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		byID[link.ID], byType[path.Base(link.Type)] = target, target
	}
	return byID, byType, err
}

func (b *workbook) sheets() ([]*Sheet, error) {
	_, root, err := b.links("")
	if err != nil {
		return nil, err
	}
	main := root["officeDocument"]
	if !strings.EqualFold(path.Ext(main), ".xml") {
		return nil, notWorkbook()
	}
	var index struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	switch err := b.unmarshal(main, &index); {
	case err != nil:
		return nil, err
	case len(index.Sheets) == 0:
		return nil, notWorkbook()
	case len(index.Sheets) > maxSheets:
		return nil, fault.TooLarge("file_too_large", "The workbook has more than the limit of %d sheets.", maxSheets)
	}
	byID, byType, err := b.links(main)
	if name, ok := byType["sharedStrings"]; ok && err == nil && b.parts[strings.ToLower(name)] != nil {
		err = b.readShared(name)
	}
	sheets := make([]*Sheet, len(index.Sheets))
	for i := 0; i < len(sheets) && err == nil; i++ {
		entry := index.Sheets[i]
		sheets[i] = &Sheet{
			Format: Workbook, Name: entry.Name, Hidden: entry.State != "" && entry.State != "visible",
			Date1904: index.Properties.Date1904, Separator: ',',
		}
		sheets[i].Text, err = b.worksheet(byID[entry.ID])
	}
	return sheets, err
}

// show adds the cells as they are displayed. Number formats are the one thing
// left to excelize, which reads stored values many times more slowly.
func (b *workbook) show(data []byte, sheets []*Sheet) error {
	// Equal limits keep every part in memory, where a larger one would go to a temporary file.
	book, err := excelize.OpenReader(bytes.NewReader(data),
		excelize.Options{UnzipSizeLimit: MaxWorkbookBytes, UnzipXMLSizeLimit: MaxWorkbookBytes})
	if err != nil {
		return err
	}
	defer book.Close()
	for _, s := range sheets {
		rows, err := book.Rows(s.Name)
		if err != nil {
			return err
		}
		for s.shown = []byte{}; rows.Next(); s.shown = endRow(s.shown) {
			row, err := rows.Columns()
			for i := 0; i < len(row) && err == nil; i++ {
				s.shown, err = appendCell(s.shown, row[i]), b.text.spend(len(row[i])+1)
			}
			if err != nil {
				return err
			}
		}
		if err := rows.Close(); err != nil {
			return err
		}
	}
	return nil
}
