package verb

import (
	"bytes"
	"encoding/json"
)

// Marshal encodes JSON as replies do, leaving <, > and & readable.
func Marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return out.Bytes()[:out.Len()-1], nil
}

// WithMembers sets plain or raw members of a JSON object, or of none. Anything else is left for the verb to refuse.
func WithMembers[T any](object json.RawMessage, members map[string]T) json.RawMessage {
	var given map[string]json.RawMessage
	if len(members) == 0 || len(object) > 0 && json.Unmarshal(object, &given) != nil {
		return object
	}
	merged := map[string]any{}
	for name, value := range given {
		merged[name] = value
	}
	for name, value := range members {
		merged[name] = value
	}
	encoded, _ := Marshal(merged) // It holds only what was JSON, and plain values.
	return encoded
}
