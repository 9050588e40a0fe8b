package sheet

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/xuri/excelize/v2"

	"assay/internal/platform/fault"
)

// maxSheets bounds the worksheets of a workbook.
const maxSheets = 5000

func openWorkbook(data []byte, options Options) (sheets []*Sheet, err error) {
	defer refuseDamage("xlsx", &err)
	if err := checkArchive(data); err != nil {
		return nil, err
	}
	// Equal limits keep every part in memory, where a larger one would go to a temporary file.
	book, err := excelize.OpenReader(bytes.NewReader(data),
		excelize.Options{UnzipSizeLimit: MaxWorkbookBytes, UnzipXMLSizeLimit: MaxWorkbookBytes})
	if err != nil {
		return nil, err
	}
	defer book.Close()
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	names := book.GetSheetList()
	if len(names) > maxSheets {
		return nil, fault.TooLarge("file_too_large", "The workbook has more than the limit of %d sheets.", maxSheets)
	}
	room := MaxWorkbookBytes
	for _, name := range names {
		visible, err := book.GetSheetVisible(name)
		if err != nil {
			return nil, err
		}
		s := &Sheet{Format: Workbook, Name: name, Hidden: !visible, Separator: ','}
		s.Date1904 = properties.Date1904 != nil && *properties.Date1904
		if s.Text, err = worksheetText(book, name, true, &room); err == nil && options.Shown {
			s.shown, err = worksheetText(book, name, false, &room)
		}
		if err != nil {
			return nil, err
		}
		sheets = append(sheets, s)
	}
	return sheets, nil
}

// checkArchive refuses a zip that is no workbook, or that unpacks to too much.
// The zip reader holds each part to the size it declares.
func checkArchive(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return err
	}
	room := uint64(MaxWorkbookBytes)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return tooLarge(MaxWorkbookBytes)
		}
		room -= part.UncompressedSize64
	}
	if !slices.ContainsFunc(archive.File, func(part *zip.File) bool { return part.Name == "[Content_Types].xml" }) {
		return unreadable("The file is a zip archive and not an xlsx workbook; unpack it, or save it as xlsx or CSV.")
	}
	return nil
}

// worksheetText returns a worksheet with a line for each row, and takes its size from room.
func worksheetText(book *excelize.File, name string, stored bool, room *int) ([]byte, error) {
	rows, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	text := []byte{}
	for rows.Next() {
		cells, err := rows.Columns(excelize.Options{RawCellValue: stored})
		if err != nil {
			return nil, err
		}
		for _, cell := range cells {
			// One long shared string can fill any number of cells.
			if text = appendCell(text, cell); len(text) > *room {
				return nil, tooLarge(MaxWorkbookBytes)
			}
		}
		text = endRow(text)
	}
	if *room -= len(text); *room < 0 {
		return nil, tooLarge(MaxWorkbookBytes)
	}
	return text, rows.Close()
}

// refuseDamage turns a library's error or panic on a malformed file into a refusal.
func refuseDamage(format string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v", cause)
	}
	if _, isRefusal := errors.AsType[*fault.Error](*err); *err != nil && !isRefusal {
		*err = unreadable("The %s file is damaged or cut short; export it again.", format).Because(*err)
	}
}
