package pdf

import (
	"slices"
	"unicode"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"assay/internal/platform/fault"
)

const (
	// maxCharacters bounds the text of one page.
	maxCharacters = 500_000
	// maxStampCharacters is the most text that a scanned page can have had stamped on it.
	maxStampCharacters = 40
)

// box is in points from the top left corner of the page as it is shown.
type box struct{ left, top, right, bottom float32 }

func (b box) height() float32 { return b.bottom - b.top }

// word is characters with no space or wide gap between them.
type word struct {
	box
	text []rune
	// spaced is true if a space comes before it.
	spaced bool
}

// textPage is the characters of a page in the order that they were drawn.
type textPage struct {
	*session
	handle references.FPDF_TEXTPAGE
	text   []rune
	// place turns a point of the page's own space into one as it is shown.
	place func(x, y float32) (float32, float32)
	err   error
}

// words returns a page's size and its words.
func (s *session) words(index int) (*page, []word, error) {
	p, t := &page{}, &textPage{session: s}
	if err := t.orient(index, p); err != nil {
		return nil, nil, err
	}
	if err := t.load(index); err != nil {
		return nil, nil, err
	}
	var words []word
	letters, runs := 0, 0
	for start := 0; start < len(t.text); start++ {
		end := start
		for end < len(t.text) && !isBlank(t.text[end]) {
			// A hyphen at the end of a line has no break after it.
			if end++; t.text[end-1] == softHyphen {
				t.text[end-1] = '-'
				break
			}
		}
		if end > start {
			first := len(words)
			words, letters, runs = t.appendWord(words, start, end), letters+end-start, runs+1
			words[first].spaced, start = start > 0 && t.text[start-1] == ' ', end-1
		}
	}
	if letters > maxStampCharacters && len(words) > 2*runs && 3*len(words) > 2*letters {
		// Text that runs sideways falls apart into its characters, which would be read as numbers of one digit.
		p.unread, words = true, nil
	}
	if t.err == nil && letters <= maxStampCharacters {
		p.unread, t.err = s.showsMore(index, letters > 0)
	}
	if t.err == nil {
		_, t.err = s.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: t.handle})
	}
	return p, words, t.err
}

// softHyphen is what PDFium makes of a hyphen that ends a line.
const softHyphen = 0xfffe

func isBlank(r rune) bool { return r <= ' ' || unicode.IsSpace(r) || r == '\u200b' }

func (t *textPage) orient(index int, p *page) error {
	bounds, err := t.FPDF_GetPageBoundingBox(&requests.FPDF_GetPageBoundingBox{Page: t.page(index)})
	if err != nil {
		return err
	}
	turn, err := t.FPDFPage_GetRotation(&requests.FPDFPage_GetRotation{Page: t.page(index)})
	if err != nil {
		return err
	}
	r := bounds.Rect
	p.width, p.height = r.Right-r.Left, r.Top-r.Bottom
	switch turn.PageRotation {
	case enums.FPDF_PAGE_ROTATION_90_CW:
		p.width, p.height, t.place = p.height, p.width, func(x, y float32) (float32, float32) { return y - r.Bottom, x - r.Left }
	case enums.FPDF_PAGE_ROTATION_180_CW:
		t.place = func(x, y float32) (float32, float32) { return r.Right - x, y - r.Bottom }
	case enums.FPDF_PAGE_ROTATION_270_CW:
		p.width, p.height, t.place = p.height, p.width, func(x, y float32) (float32, float32) { return r.Top - y, r.Right - x }
	default:
		t.place = func(x, y float32) (float32, float32) { return x - r.Left, r.Top - y }
	}
	return nil
}

func (t *textPage) load(index int) error {
	loaded, err := t.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: t.page(index)})
	if err != nil {
		return err
	}
	t.handle = loaded.TextPage
	counted, err := t.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: t.handle})
	if err != nil || counted.Count <= 0 {
		return err
	}
	if counted.Count > maxCharacters {
		return fault.TooLarge("file_too_large", "Page %d of the PDF has more than the limit of %d characters.", index+1, maxCharacters)
	}
	all, err := t.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: t.handle, Count: counted.Count})
	if err != nil {
		return err
	}
	if t.text = []rune(all.Text); len(t.text) == counted.Count {
		return nil
	}
	// The text leaves out some characters that have positions, so each must be asked for.
	t.text = make([]rune, counted.Count)
	for i := range t.text {
		one, err := t.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: t.handle, Index: i})
		if err != nil {
			return err
		}
		if t.text[i] = rune(one.Unicode); one.Unicode == 2 {
			t.text[i] = softHyphen
		}
	}
	return nil
}

// boxAt returns the box of a character, from the top to the bottom of its font.
func (t *textPage) boxAt(i int) box {
	if t.err != nil {
		return box{}
	}
	found, err := t.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: t.handle, Index: i})
	if t.err = err; err != nil {
		return box{}
	}
	x1, y1 := t.place(found.Rect.Left, found.Rect.Top)
	x2, y2 := t.place(found.Rect.Right, found.Rect.Bottom)
	return box{min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)}
}

// appendWord appends the characters from start to end. Only the first and last are
// placed, unless those show that it is several words, or that it ends in a raised mark.
func (t *textPage) appendWord(words []word, start, end int) []word {
	first := t.boxAt(start)
	last := first
	if end > start+1 {
		last = t.boxAt(end - 1)
	}
	size := first.height()
	level := last.bottom > first.bottom-size/4 && last.bottom < first.bottom+size/4
	sign := t.text[start] == '$' && end > start+1
	if end == start+1 || (level && !sign && last.right > first.left && last.right-first.left < size*(0.7*float32(end-start)+0.5)) {
		return append(words, word{box: box{first.left, first.top, last.right, first.bottom}, text: t.text[start:end]})
	}
	if sign && level {
		// A currency sign is often set far from its figure, with nothing between.
		return t.appendWord(append(words, word{box: first, text: t.text[start : start+1]}), start+1, end)
	}
	current := word{box: first, text: t.text[start : start+1]}
	for i := start + 1; i < end; i++ {
		b := t.boxAt(i)
		if drop := b.bottom - current.bottom; b.left > current.right+size/2 || b.right < current.left || drop > size/4 || drop < -size/4 {
			words, current = append(words, current), word{box: b, text: t.text[i : i+1]}
		} else {
			current.right, current.text = max(current.right, b.right), current.text[:len(current.text)+1]
		}
	}
	return append(words, current)
}

// showsMore reports whether a page with next to no text has a picture, or failing any text, anything at all.
func (s *session) showsMore(index int, hasText bool) (bool, error) {
	counted, err := s.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: s.page(index)})
	if err != nil {
		return false, err
	}
	if counted.Count > maxStampCharacters {
		return true, nil
	}
	for i := range counted.Count {
		object, err := s.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: s.page(index), Index: i})
		if err != nil {
			return false, err
		}
		kind, err := s.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err != nil {
			return false, err
		}
		if !slices.Contains([]enums.FPDF_PAGEOBJ{enums.FPDF_PAGEOBJ_IMAGE, enums.FPDF_PAGEOBJ_FORM}, kind.Type) {
			continue
		}
		bounds, err := s.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject})
		if err != nil {
			return false, err
		}
		if !hasText || (bounds.Right-bounds.Left)*(bounds.Top-bounds.Bottom) > minScanArea {
			return true, nil
		}
	}
	return false, nil
}

// minScanArea is the size in square points past which a picture is more than a logo.
const minScanArea = 300 * 300
