package pricefile

import (
	"bytes"
	"compress/gzip"
	"testing"
)

func TestGzippedAndWindows1252FilesGiveThePlainFilesBars(t *testing.T) {
	const western = "Datum,Er\xf6ffnung,Hoch,Tief,Schluss,St\xfccke\n" + monday + tuesday
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write([]byte(western)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"acme.csv": western, "acme.csv.gz": packed.String(), "ACME.CSV.GZ": packed.String(), "acme.gz": packed.String()} {
		if got := readOne(t, text, Options{Name: name}); got.Symbol != "ACME" || show(got.Series) != bothDays {
			t.Errorf("%s gives %s:\n%s", name, got.Symbol, show(got.Series))
		}
	}
}
