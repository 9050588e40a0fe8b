package html

import (
	"bytes"
	"fmt"
	"slices"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// batchTokens is how many tokens are handed over at once.
	batchTokens = 1024
	// maxTags bounds the start tags that are remembered. Filings repeat a few hundred.
	maxTags = 20_000
	// maxKnownBytes bounds a token that is told without the tokenizer.
	maxKnownBytes = 4096
)

// token is a piece of HTML, which starts where the last ended.
type token struct {
	kind   html.TokenType
	length int
	*tag
}

// tag is what a start or end tag says.
type tag struct {
	name atom.Atom
	style
	// prefixed is the whole name of an element of XBRL, which has an id, a number's attributes or neither.
	prefixed, id string
	number       *number
}

// tokenize yields the tokens of some HTML in batches. Making them is half of the work, so it is done a batch ahead, on another core.
func tokenize(source []byte, yield func([]token) bool) {
	batches, stop := make(chan []token, 4), make(chan struct{})
	var failure any
	go func() {
		defer close(batches)
		defer func() { failure = recover() }()
		l := lexer{rest: source, tags: map[string]token{}}
		for batch := l.batch(); len(batch) > 0; batch = l.batch() {
			select {
			case batches <- batch:
			case <-stop:
				return
			}
		}
	}()
	defer close(stop)
	for batch := range batches {
		if !yield(batch) {
			return
		}
	}
	if failure != nil {
		// Only the caller's goroutine has someone to turn it into a refusal.
		panic(fmt.Sprint(failure))
	}
}

// lexer leaves to the library only what it has not met before. A filing repeats its tags, and most of its bytes are in them.
type lexer struct {
	// Tokenizer is nil while there is no need of it.
	*html.Tokenizer
	rest []byte
	// tags holds each tag that has been met, by its bytes.
	tags map[string]token
}

func (l *lexer) batch() []token {
	batch := make([]token, 0, min(batchTokens, len(l.rest)))
	for len(batch) < batchTokens && len(l.rest) > 0 {
		t, ok := l.known()
		if !ok {
			if t = l.next(); t.kind == html.ErrorToken {
				break
			}
		}
		batch, l.rest = append(batch, t), l.rest[t.length:]
	}
	return batch
}

// known returns the next token if it is a tag that has been met, or text up to a tag.
func (l *lexer) known() (t token, ok bool) {
	ahead := l.rest[:min(len(l.rest), maxKnownBytes)]
	switch n := bytes.IndexByte(ahead, '<'); {
	case l.Tokenizer != nil:
	case n == 0:
		t, ok = l.tags[string(ahead[:bytes.IndexByte(ahead, '>')+1])]
	case n > 0 && n+2 < len(ahead):
		t, ok = token{kind: html.TextToken, length: n}, isLetter(ahead[n+1]) || ahead[n+1] == '/' && isLetter(ahead[n+2])
	}
	return t, ok
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func (l *lexer) next() token {
	if l.Tokenizer == nil {
		l.Tokenizer = html.NewTokenizer(bytes.NewReader(l.rest))
	}
	t := token{kind: l.Next(), length: len(l.Raw())}
	if t.kind == html.SelfClosingTagToken {
		l.NextIsNotRawText()
	} else if t.kind != html.StartTagToken && t.kind != html.EndTagToken {
		return t
	}
	source := l.rest[:t.length]
	if met, ok := l.tags[string(source)]; ok {
		l.Tokenizer = nil
		return met
	}
	t.tag = new(tag)
	if name, hasAttributes := l.TagName(); bytes.IndexByte(name, ':') < 0 {
		t.name, t.style = atom.Lookup(name), l.style(hasAttributes)
	} else {
		t.prefixed = string(name)
		t.id, t.number = l.number(hasAttributes)
	}
	if len(l.tags) < maxTags && t.id == "" && !slices.Contains(rawTags, t.name) {
		l.tags[string(source)] = t
	}
	return t
}

// rawTags are those after which the tokenizer reads text in another way, and so must have seen.
var rawTags = []atom.Atom{atom.Iframe, atom.Noembed, atom.Noframes, atom.Noscript, atom.Plaintext, atom.Script, atom.Style, atom.Textarea, atom.Title, atom.Xmp}
