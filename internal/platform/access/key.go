package access

import (
	"bytes"
	"regexp"
)

// KeyPrefix begins every key that Assay generates, so that one can be found in text.
const KeyPrefix = "assay_sk_"

// Redacted stands where a secret was removed.
const Redacted = "[redacted]"

// LinkPrefix is the path under which links are served. The token after it acts as the key that was given the link.
const LinkPrefix = "/v1/links/"

// SetUpPrefix is the path under which a person sets up their account, once.
const SetUpPrefix = "/set-up/"

// OperatorKeyID names, in the audit trail, an operator's command that nobody signed in for.
const OperatorKeyID = "key_operator"

var keyPattern = regexp.MustCompile(KeyPrefix + `[a-z0-9]+|(` + LinkPrefix + `)[\w-]{40,}|(` + SetUpPrefix + `)[a-z2-7]{26}`)

// WithoutKeys removes generated keys and the tokens of links from text that is about to be stored.
func WithoutKeys(text []byte) []byte {
	if !bytes.Contains(text, []byte(KeyPrefix)) && !bytes.Contains(text, []byte(LinkPrefix)) && !bytes.Contains(text, []byte(SetUpPrefix)) {
		return text
	}
	return keyPattern.ReplaceAll(text, []byte("${1}${2}"+Redacted))
}
