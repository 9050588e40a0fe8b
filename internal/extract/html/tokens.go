package html

import (
	"bytes"
	"fmt"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	// batchTokens is how many tokens are handed over at once.
	batchTokens = 1024
	// maxTags bounds the start tags that are remembered. Filings repeat a few hundred.
	maxTags = 20_000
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
		l := lexer{html.NewTokenizer(bytes.NewReader(source)), source, map[string]*tag{}}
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

type lexer struct {
	*html.Tokenizer
	rest []byte
	// tags holds what each tag that has been met says, by its bytes.
	tags map[string]*tag
}

func (l *lexer) batch() []token {
	batch := make([]token, 0, min(batchTokens, len(l.rest)))
	for len(batch) < batchTokens {
		t := token{kind: l.Next(), length: len(l.Raw())}
		switch t.kind {
		case html.ErrorToken:
			return batch
		case html.SelfClosingTagToken:
			l.NextIsNotRawText()
			fallthrough
		case html.StartTagToken, html.EndTagToken:
			t.tag = l.tag(l.rest[:t.length])
		}
		batch, l.rest = append(batch, t), l.rest[t.length:]
	}
	return batch
}

func (l *lexer) tag(source []byte) *tag {
	if t := l.tags[string(source)]; t != nil {
		return t
	}
	t := new(tag)
	if name, hasAttributes := l.TagName(); bytes.IndexByte(name, ':') < 0 {
		t.name, t.style = atom.Lookup(name), l.style(hasAttributes)
	} else {
		t.prefixed = string(name)
		t.id, t.number = l.number(hasAttributes)
	}
	if len(l.tags) < maxTags && t.id == "" {
		l.tags[string(source)] = t
	}
	return t
}
