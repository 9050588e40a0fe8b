package access

import (
	"bytes"
	"regexp"
)

// KeyPrefix begins every key that Assay generates, so that one can be found in text.
const KeyPrefix = "assay_sk_"

// Redacted stands where a secret was removed.
const Redacted = "[redacted]"

var keyPattern = regexp.MustCompile(KeyPrefix + `[a-z0-9]+`)

// WithoutKeys removes generated keys from text that is about to be stored.
func WithoutKeys(text []byte) []byte {
	if !bytes.Contains(text, []byte(KeyPrefix)) {
		return text
	}
	return keyPattern.ReplaceAllLiteral(text, []byte(Redacted))
}
