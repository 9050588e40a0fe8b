package spec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"assay/internal/platform/fault"
)

// node is a JSON value that keeps what a map would lose: the order of members,
// repeated names, and numbers as they were written.
type node struct {
	kind jsontext.Kind
	// name is the node's name in its object.
	name string
	// text is a string's content, or any other scalar's literal.
	text     string
	children []node
}

func (n node) scalar() bool {
	return n.kind != jsontext.KindBeginObject && n.kind != jsontext.KindBeginArray && n.kind != jsontext.KindNull
}

// String describes the value for a message.
func (n node) String() string {
	switch n.kind {
	case jsontext.KindBeginObject:
		return "an object"
	case jsontext.KindBeginArray:
		return "a list"
	case jsontext.KindString:
		return fault.Quote(n.text)
	}
	return fmt.Sprintf("%.40s", n.text)
}

// unwrapped returns the object or list that a string spells in JSON, as some
// clients send them. Any other node is returned as it is.
func (n node) unwrapped() node {
	if n.kind == jsontext.KindString {
		if inner, err := decode([]byte(n.text)); err == nil && !inner.scalar() {
			inner.name = n.name
			return inner
		}
	}
	return n
}

var errTooComplex = fmt.Errorf("it is past the limit of %d values or %d levels", maxValues, maxDepth)

// decode reads one JSON value. Its errors say where the text goes wrong.
func decode(text []byte) (node, error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	budget := maxValues
	root, err := decodeValue(decoder, &budget)
	offset := decoder.InputOffset()
	if err == nil {
		if _, err = decoder.ReadToken(); errors.Is(err, io.EOF) {
			return root, nil
		}
		err = errors.New("more text follows the end of the spec")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset, err = syntax.ByteOffset, syntax.Err
	}
	before := text[:min(int(offset), len(text))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return node{}, fmt.Errorf("line %d, column %d: %w", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1, err)
}

func decodeValue(decoder *jsontext.Decoder, budget *int) (node, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return node{}, err
	}
	if *budget--; *budget < 0 || decoder.StackDepth() > maxDepth {
		return node{}, errTooComplex
	}
	n := node{kind: token.Kind(), text: token.String()}
	if n.scalar() || n.kind == jsontext.KindNull {
		return n, nil
	}
	for next := decoder.PeekKind(); next != jsontext.KindEndObject && next != jsontext.KindEndArray; next = decoder.PeekKind() {
		var name node
		if n.kind == jsontext.KindBeginObject {
			if name, err = decodeValue(decoder, budget); err != nil {
				return node{}, err
			}
		}
		child, err := decodeValue(decoder, budget)
		if err != nil {
			return node{}, err
		}
		child.name = name.text
		n.children = append(n.children, child)
	}
	_, err = decoder.ReadToken()
	return n, err
}
