package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"assay/internal/surface/door"
)

// lines carries one JSON message to a line, as stdio does.
type lines struct {
	in    *bufio.Reader
	limit int64

	mu  sync.Mutex
	out io.Writer
}

func newLines(in io.Reader, out io.Writer, limit int64) *lines {
	return &lines{in: bufio.NewReaderSize(in, 64<<10), out: out, limit: limit}
}

// next returns the next line that holds JSON. It answers any other line with an error and goes on.
func (l *lines) next() ([]byte, error) {
	for {
		line, whole, err := l.read()
		switch line = bytes.TrimSpace(line); {
		case !whole:
			err = l.write(rpcError(idOfCut(line), jsonrpc.CodeInvalidRequest, door.TooLarge(l.limit).Message))
		case json.Valid(line):
			return line, nil
		case len(line) > 0:
			err = l.write(parseError("The line is not valid JSON."))
		}
		if err != nil {
			return nil, err
		}
	}
}

// read returns a line. Of one past the limit it keeps only the two ends.
func (l *lines) read() (line []byte, whole bool, err error) {
	const ends = 200
	for whole = true; ; {
		var piece []byte
		piece, err = l.in.ReadSlice('\n')
		if line = append(line, piece...); int64(len(line)) > max(l.limit, 2*ends)+1 {
			line, whole = append(line[:ends], line[len(line)-ends:]...), false
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			if !whole && len(line) > 2*ends {
				line = append(line[:ends], line[len(line)-ends:]...)
			}
			return line, whole, err
		}
	}
}

// idOfCut finds the id of a message whose middle is gone, so that its sender
// is answered and does not wait. Clients write it before or after the params.
func idOfCut(ends []byte) json.RawMessage {
	head, _, _ := bytes.Cut(ends, []byte(`"params"`))
	tail := ends[bytes.LastIndexByte(bytes.TrimSuffix(ends, []byte("}")), '}')+1:]
	for _, part := range [][]byte{head, tail} {
		var id json.RawMessage
		if _, rest, found := bytes.Cut(part, []byte(`"id":`)); found && json.NewDecoder(bytes.NewReader(rest)).Decode(&id) == nil {
			return id
		}
	}
	return nil
}

func (l *lines) write(message []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err := l.out.Write(append(message[:len(message):len(message)], '\n'))
	return err
}

func parseError(message string) []byte { return rpcError(nil, jsonrpc.CodeParseError, message) }

// rpcError encodes an error response. The SDK cannot, when the id is null.
func rpcError(id []byte, code int, message string) []byte {
	if id == nil {
		id = []byte("null")
	}
	text, _ := json.Marshal(message) // A string always encodes.
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, id, code, text)
}
