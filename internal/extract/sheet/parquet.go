package sheet

import (
	"bytes"
	"cmp"
	"encoding/json"
	"runtime"
	"strings"
	"time"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"
)

const (
	// maxNameBytes bounds the name of a column.
	maxNameBytes = 4096
	// leastCellBytes is the least memory that a cell takes while its column is read.
	leastCellBytes = 5
	// joinedRows is the share of the rows that one core puts together at a time.
	joinedRows = 1 << 16
)

// openParquet returns a sheet whose first row names the columns. Lists and maps are left empty.
func openParquet(data []byte) (sheets []*Sheet, err error) {
	defer refuseDamage("Parquet", &err)
	// Without spare capacity, no offset can reach past the file's end.
	data = data[:len(data):len(data)]
	if err := checkFooter(data); err != nil {
		return nil, err
	}
	file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data)), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, err
	}
	paths, groups, zones := file.Schema().Columns(), file.Metadata().RowGroups, pandasZones(file)
	unpacked, text := newBudget(data, MaxBytes), newBudget(data, MaxBytes)
	rows := 0
	for _, group := range groups {
		if rows += int(group.NumRows); group.NumRows < 0 || group.NumRows > MaxBytes {
			return nil, errCount
		}
	}
	if int64(rows) != file.NumRows() || len(paths) == 0 {
		return nil, errCount
	}
	if rows > text.limit/leastCellBytes/len(paths) {
		return nil, tooLarge(text.limit)
	}
	var names []byte
	readers := make([]columnReader, len(paths))
	for i, path := range paths {
		leaf, _ := file.Schema().Lookup(path...)
		name := strings.Join(path, ".")
		if leaf.ColumnIndex != i {
			return nil, unreadable("The Parquet file has two columns of one name; rename one.")
		}
		if err := text.spend(len(name)); err != nil {
			return nil, err
		}
		if names = appendCell(names, name); leaf.MaxRepetitionLevel == 0 {
			kind := leaf.Node.Type()
			readers[i] = columnReader{kind: kind, write: writerOf(kind, zones[name]), present: leaf.MaxDefinitionLevel, unpacked: unpacked, text: text}
		}
	}
	columns := make([]cells, len(paths))
	err = onEveryCore(len(paths), func(i int) (err error) {
		defer refuseDamage("Parquet", &err)
		reader := readers[i]
		reader.out.reserve(0, rows)
		for g := 0; g < len(groups) && err == nil && reader.write != nil; g++ {
			err = reader.readChunk(data, &groups[g].Columns[i].MetaData, int(groups[g].NumRows))
		}
		for reader.write == nil && len(reader.out.ends) < rows {
			reader.out.text = append(reader.out.text, ',')
			reader.out.end()
		}
		if columns[i] = reader.out; err == nil && len(reader.out.ends) != rows {
			err = errPage
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return []*Sheet{{Format: Parquet, Separator: ',', Text: joinColumns(endRow(names), columns, rows)}}, nil
}

// onEveryCore runs work for each index, and returns the error of the first that has one.
func onEveryCore(n int, work func(i int) error) error {
	failures := make([]error, n)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error { failures[i] = work(i); return nil })
	}
	return cmp.Or(group.Wait(), cmp.Or(failures...))
}

// joinColumns returns a first line, and then the columns' cells row by row.
func joinColumns(first []byte, columns []cells, rows int) []byte {
	offset := func(row int) int {
		at := len(first)
		for i := range columns {
			at += columns[i].start(row)
		}
		return at
	}
	text := make([]byte, offset(rows))
	copy(text, first)
	_ = onEveryCore((rows+joinedRows-1)/joinedRows, func(part int) error { // Copying cannot fail.
		at := offset(part * joinedRows)
		for row := part * joinedRows; row < min((part+1)*joinedRows, rows); row++ {
			for i := range columns {
				at += copy(text[at:], columns[i].at(row))
			}
			text[at-1] = '\n'
		}
		return nil
	})
	return text
}

// pandasZones returns the time zone that pandas noted for each column. Parquet
// itself keeps only instants, and the zone says which day each belongs to.
func pandasZones(file *parquet.File) map[string]*time.Location {
	var noted struct {
		Columns []struct {
			Name     string `json:"field_name"`
			Metadata struct{ Timezone string }
		}
	}
	text, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &noted) // Without the note, times are shown in UTC.
	zones := map[string]*time.Location{}
	for _, column := range noted.Columns {
		if fixed, err := time.Parse("-07:00", column.Metadata.Timezone); err == nil {
			_, seconds := fixed.Zone()
			zones[column.Name] = time.FixedZone("", seconds)
		} else if zone, err := time.LoadLocation(column.Metadata.Timezone); err == nil && zone != time.Local {
			zones[column.Name] = zone
		}
	}
	return zones
}
