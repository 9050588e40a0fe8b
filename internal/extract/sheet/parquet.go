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
	// wordBytes is the memory that a cell takes, besides any text.
	wordBytes = 8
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
	if rows > text.limit/wordBytes/len(paths) {
		return nil, tooLarge(text.limit)
	}
	table := &columns{all: make([]column, len(paths)), rows: rows}
	readers := make([]columnReader, len(paths))
	for i, path := range paths {
		leaf, _ := file.Schema().Lookup(path...)
		name := strings.Join(path, ".")
		if leaf.ColumnIndex != i {
			return nil, unreadable("The Parquet file has two columns of one name; rename one.")
		}
		if err := text.spend(len(name) + rows*wordBytes); err != nil {
			return nil, err
		}
		if table.names = append(table.names, asCell([]byte(name))); leaf.MaxRepetitionLevel == 0 {
			table.all[i].valueFormat = formatOf(leaf.Node.Type(), zones[name])
		}
		readers[i] = columnReader{kind: leaf.Node.Type(), out: &table.all[i], present: leaf.MaxDefinitionLevel, unpacked: unpacked, text: text}
	}
	err = onEveryCore(len(paths), func(i int) (err error) {
		defer refuseDamage("Parquet", &err)
		// The copy lets go of its buffers when the column is read.
		reader := readers[i]
		if reader.out.write == nil {
			return nil
		}
		if reader.out.inWords {
			reader.out.words = make([]uint64, 0, rows)
		}
		for g := 0; g < len(groups) && err == nil; g++ {
			err = reader.readChunk(data, &groups[g].Columns[i].MetaData, int(groups[g].NumRows))
		}
		if err == nil && reader.out.len() != rows {
			err = errPage
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return []*Sheet{{Format: Parquet, Separator: ',', columns: table}}, nil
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
