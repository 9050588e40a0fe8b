package pdf

import (
	"slices"
	"testing"

	"assay/internal/extract/layout"
)

// FuzzPage sets words at any places without PDFium, which is thousands of times quicker. Each four bytes are one word.
func FuzzPage(f *testing.F) {
	texts := []string{"Revenue", "of", "2023", "$", "1,250", "(54)", "—", "%", "(1)", ".", "....", "é"}
	f.Add([]byte("\x02\x60\x10\x0a\x00\x10\x15\x0a\x03\x58\x15\x0a\x04\x60\x15\x0a\x08\x22\x14\x04\x00\x10\x1a\x0a\x05\x60\x1a\x0a"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var words []word
		for w := range slices.Chunk(data[:len(data)/4*4], 4) {
			text, left, top, size := []rune(texts[int(w[0])%len(texts)]), 3*float32(w[1]), 3*float32(w[2]), float32(w[3]&31)
			words = append(words, word{box{left, top, left + size/2*float32(len(text)), top + size}, text, w[3]&32 != 0})
		}
		doc := layout.New(t.Context(), nil, len(data))
		(&page{width: 612, height: 792}).set(words).addTo(doc)
		for _, block := range doc.Blocks {
			if block.From > block.To || block.To > len(doc.Source) {
				t.Fatalf("%+v is outside the text", block)
			}
			if block.Grid == nil {
				continue
			}
			for _, row := range block.Grid.Rows {
				for _, cell := range row.Cells {
					if from, to := cell.Source(0, len(cell.S)); cell.Left >= cell.Right || from >= to || to > len(doc.Source) {
						t.Fatalf("%+v has no place", cell)
					}
				}
			}
		}
	})
}
