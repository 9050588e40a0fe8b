package pdf

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"assay/internal/extract/amount"
	"assay/internal/extract/layout"
)

// page is one page as lines of text. Its offsets count in its own text.
type page struct {
	width, height float32
	unread        bool
	text          []byte
	lines         []layout.Line
	boxes         []layout.Box
}

// The gaps that part two words, two figures and any two pieces, as shares of the height of their line.
const (
	wordGap   = 0.1
	figureGap = 0.15
	pieceGap  = 0.55
)

// set arranges words as lines, in the order in which they are read.
func (p *page) set(words []word) *page {
	for _, line := range inReadingOrder(linesOf(words), p.width) {
		p.addLine(line)
	}
	return p
}

// linesOf groups words that stand level with each other, from left to right.
func linesOf(words []word) (lines [][]word) {
	slices.SortStableFunc(words, func(a, b word) int { return cmp.Compare(a.top+a.bottom, b.top+b.bottom) })
	for start := 0; start < len(words); {
		end, tallest := start+1, words[start].box
		for ; end < len(words); end++ {
			w := words[end].box
			if min(w.bottom, tallest.bottom)-max(w.top, tallest.top) < 0.55*min(w.height(), tallest.height()) {
				break
			}
			if w.height() > tallest.height()*1.1 && w.height() < tallest.height()*2 {
				tallest = w
			}
		}
		line := slices.DeleteFunc(words[start:end:end], func(w word) bool { return isNoteMark(w, tallest) })
		slices.SortStableFunc(line, func(a, b word) int { return cmp.Compare(a.left, b.left) })
		if start = end; len(line) > 0 {
			lines = append(lines, line)
		}
	}
	return lines
}

// isNoteMark reports whether a word is small, raised, and points to a footnote.
func isNoteMark(w word, line box) bool {
	if w.height() > 0.85*line.height() || w.bottom > line.bottom-0.15*line.height() {
		return false
	}
	return amount.IsNote(string(w.text))
}

const (
	// minColumnLines is how many lines of prose must start at one place for it to be the edge of a second column.
	minColumnLines = 6
	// minProseWords is how many words in a row make prose.
	minProseWords = 6
)

// inReadingOrder puts the left column before the right, wherever a page is set in two.
func inReadingOrder(lines [][]word, width float32) (ordered [][]word) {
	starts, edge := map[int]int{}, 0
	for _, line := range lines {
		for i, w := range line {
			if w.left > 0.4*width && w.left < 0.62*width && (i == 0 || apart(line[i-1], w)) && isProse(line[i:]) {
				if starts[int(w.left)]++; starts[int(w.left)] > starts[edge] {
					edge = int(w.left)
				}
			}
		}
	}
	if starts[edge] < minColumnLines {
		return lines
	}
	var left, right, whole [][]word
	prose := [2]int{}
	flush := func() {
		if min(prose[0], prose[1]) >= minColumnLines/2 {
			whole = slices.Concat(left, right)
		}
		ordered, left, right, whole, prose = append(ordered, whole...), nil, nil, nil, [2]int{}
	}
	for _, line := range lines {
		cut, _ := slices.BinarySearchFunc(line, float32(edge)-2, func(w word, x float32) int { return cmp.Compare(w.right, x) })
		if cut < len(line) && (line[cut].left < float32(edge)-2 || (cut > 0 && !apart(line[cut-1], line[cut]))) {
			flush()
			ordered = append(ordered, line)
			continue
		}
		whole = append(whole, line)
		for side, part := range [2][]word{line[:cut], line[cut:]} {
			if isProse(part) {
				prose[side]++
			}
		}
		if cut > 0 {
			left = append(left, line[:cut])
		}
		if cut < len(line) {
			right = append(right, line[cut:])
		}
	}
	flush()
	return ordered
}

func apart(a, b word) bool { return b.left-a.right > pieceGap*max(a.height(), b.height()) }

func isProse(words []word) bool {
	for i := 1; i < minProseWords; i++ {
		if i >= len(words) || apart(words[i-1], words[i]) {
			return false
		}
	}
	return true
}

func isFigure(w word) bool {
	return !slices.ContainsFunc(w.text, func(r rune) bool { return !unicode.IsDigit(r) && !strings.ContainsRune(",.()%$—–", r) }) &&
		w.text[len(w.text)-1] != ',' && w.text[len(w.text)-1] != '.'
}

func isLeader(w word) bool {
	return !slices.ContainsFunc(w.text, func(r rune) bool { return r != '.' && r != '_' && r != '…' })
}

// addLine writes a line's words, and cuts it into pieces at each wide gap.
func (p *page) addLine(words []word) {
	line := layout.Line{Top: words[0].top, Bottom: words[0].bottom}
	var last word
	// Justified prose has wide spaces, but all alike.
	justified := len(words) > minProseWords && evenlySpaced(words)
	for i, w := range words {
		if isLeader(w) && (len(w.text) > 1 || (i+1 < len(words) && isLeader(words[i+1])) || (i > 0 && isLeader(words[i-1]))) {
			continue
		}
		size, gap := max(w.height(), last.height()), w.left-last.right
		if len(last.text) > 1 && gap < -size/2 && slices.Equal(w.text, last.text) {
			// Bold type is sometimes made by printing twice.
			continue
		}
		switch {
		case last.text == nil:
			line.Pieces = append(line.Pieces, layout.Piece{From: len(p.text), Left: w.left})
		case !justified && apart(last, w), gap > figureGap*size && isFigure(last) && isFigure(w) && last.text[0] != '$' && w.text[0] != '%' && endsInFigures(words[i:]):
			p.text = append(p.text, '\t')
			line.Pieces = append(line.Pieces, layout.Piece{From: len(p.text), Left: w.left})
		case gap > wordGap*size || w.spaced:
			p.text = append(p.text, ' ')
		}
		p.addWord(w)
		piece := &line.Pieces[len(line.Pieces)-1]
		piece.To, piece.Right, last = len(p.text), w.right, w
	}
	if len(line.Pieces) > 0 {
		p.text, p.lines = append(p.text, '\n'), append(p.lines, line)
	}
}

func endsInFigures(words []word) bool {
	return !slices.ContainsFunc(words[:min(len(words), 4)], func(w word) bool { return unicode.IsLetter(w.text[0]) })
}

func evenlySpaced(words []word) bool {
	least, most, letters := words[1].left-words[0].right, float32(0), 0
	for i, w := range words[1:] {
		if gap := w.left - words[i].right; gap > wordGap*w.height() {
			least, most = min(least, gap), max(most, gap)
		}
		if unicode.IsLower(w.text[0]) {
			letters++
		}
	}
	return most < 1.3*least && 2*letters > len(words)
}

// addWord writes a word, and notes where its digits are. They are placed by their share of its width.
func (p *page) addWord(w word) {
	var total, before, through float32
	from, to := 0, 0
	for _, r := range w.text {
		width := float32(1)
		if strings.ContainsRune("(),.", r) {
			width = 0.55
		}
		counts := unicode.IsDigit(r) || unicode.Is(unicode.Pd, r)
		if counts && to == 0 {
			from, before = len(p.text), total
		}
		if p.text, total = utf8.AppendRune(p.text, r), total+width; counts {
			to, through = len(p.text), total
		}
	}
	if unit := (w.right - w.left) / total; to > 0 {
		p.boxes = append(p.boxes, layout.Box{From: int32(from), To: int32(to), Edges: [4]float32{w.left + before*unit, w.top, w.left + through*unit, w.bottom}})
	}
}
