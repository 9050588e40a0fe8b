package layout

import (
	"sort"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// Text is plain UTF-8 with single spaces, and the way back to its source.
type Text struct {
	S string
	// Most texts are one run, which then needs no memory of its own.
	first run
	later []run
}

// run says that the text from at is the source's bytes from from. If spelled
// is not 0, it is one character, which the source spells in that many bytes.
type run struct{ at, from, spelled int32 }

// Source returns the bytes in which S[start:end] is written. Neither end may be a space.
func (t Text) Source(start, end int) (from, to int) {
	first, last := t.runAt(start), t.runAt(end-1)
	from, to = int(first.from)+start-int(first.at), int(last.from)+end-int(last.at)
	if last.spelled > 0 {
		to = int(last.from + last.spelled)
	}
	return from, to
}

func (t Text) runAt(i int) run {
	if n := sort.Search(len(t.later), func(k int) bool { return int(t.later[k].at) > i }); n > 0 {
		return t.later[n-1]
	}
	return t.first
}

// Builder makes Texts. The zero value is ready for use.
type Builder struct {
	text  []byte
	runs  []run
	space bool
}

// Len returns the length of the text so far.
func (b *Builder) Len() int { return len(b.text) }

// Since returns the text after the first n bytes.
func (b *Builder) Since(n int) []byte { return b.text[min(n, len(b.text)):] }

// EndsInDigit reports whether the text so far does.
func (b *Builder) EndsInDigit() bool { return len(b.text) > 0 && b.text[len(b.text)-1]-'0' <= 9 }

// Space puts a space before whatever is written next.
func (b *Builder) Space() { b.space = true }

// Truncate keeps the first n bytes.
func (b *Builder) Truncate(n int) {
	b.text = b.text[:n]
	for len(b.runs) > 0 && int(b.runs[len(b.runs)-1].at) >= n {
		b.runs = b.runs[:len(b.runs)-1]
	}
}

// Write appends source, which lies at offset. Bytes that are not UTF-8 are read as Windows-1252.
func (b *Builder) Write(source []byte, offset int) {
	for i := 0; i < len(source); {
		start := i
		for i < len(source) && (isPrinting(source[i]) || (source[i] == ' ' && i > start && i+1 < len(source) && isPrinting(source[i+1]))) {
			i++
		}
		if i > start {
			b.begin(offset+start, 0)
			b.text = append(b.text, source[start:i]...)
			continue
		}
		r, size := DecodeRune(source[i:])
		b.WriteRune(r, offset+i, size)
		i += size
	}
}

func isPrinting(c byte) bool { return c > ' ' && c < 0x7f }

// DecodeRune returns the first character of source, in UTF-8 or else Windows-1252.
func DecodeRune(source []byte) (r rune, size int) {
	if r, size = utf8.DecodeRune(source); r == utf8.RuneError && size == 1 {
		r = charmap.Windows1252.DecodeByte(source[0])
	}
	return r, size
}

// WriteRune appends a character that the source spells in size bytes at offset.
func (b *Builder) WriteRune(r rune, offset, size int) {
	switch {
	case r <= ' ' || unicode.IsSpace(r):
		b.space = true
	case unicode.IsControl(r) || unicode.Is(unicode.Cf, r):
	default:
		// East Asian keyboards type digits and signs at full width.
		if r >= '！' && r <= '～' {
			r += '!' - '！'
		}
		if size == utf8.RuneLen(r) {
			size = 0
		}
		b.begin(offset, size)
		b.text = utf8.AppendRune(b.text, r)
	}
}

// begin starts a run at offset, unless the last one leads there.
func (b *Builder) begin(offset, spelled int) {
	if b.space && len(b.text) > 0 {
		b.text = append(b.text, ' ')
	}
	b.space = false
	if n := len(b.runs); n > 0 && spelled == 0 {
		if last := b.runs[n-1]; last.spelled == 0 && int(last.from)+len(b.text)-int(last.at) == offset {
			return
		}
	}
	b.runs = append(b.runs, run{int32(len(b.text)), int32(offset), int32(spelled)})
}

// Take returns the text and empties the builder.
func (b *Builder) Take() (t Text) {
	if len(b.text) > 0 {
		t = Text{string(b.text), b.runs[0], append([]run(nil), b.runs[1:]...)}
	}
	b.text, b.runs, b.space = b.text[:0], b.runs[:0], false
	return t
}

// Of returns the text of source[from:to].
func (b *Builder) Of(source []byte, from, to int) Text {
	b.Write(source[from:to], from)
	return b.Take()
}
