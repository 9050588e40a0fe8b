package audit

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"

	"assay/internal/platform/access"
	"assay/internal/platform/verb"
)

var (
	// secretName matches the end of a member's name that says that its text is a secret. Each ends in one of secretWords.
	secretName  = regexp.MustCompile(`(?i)(?:api[_-]?key|secret(?:[_-]?key)?|password|(?:access|refresh|auth|bot|")[_-]?token|authorization)$`)
	secretWords = [][]byte{[]byte("key"), []byte("secret"), []byte("password"), []byte("token"), []byte("authorization")}
	// secretText matches a string after a colon, also inside JSON sent as a string, and captures the space before it and its opening quote.
	secretText = regexp.MustCompile(`^(\s*)(?:(")(?:[^"\\]|\\.)*"|(\\+")[^"\\]*\\+")`)
)

// longestSecretName is more than secretName can match.
const longestSecretName = 16

// withoutSecretMembers goes from colon to colon, since a pattern over the whole of a filing takes longer than reading it.
func withoutSecretMembers(raw []byte) []byte {
	var cleaned []byte
	copied := 0
	for at := 0; ; {
		colon := bytes.IndexByte(raw[at:], ':')
		if colon < 0 {
			break
		}
		name := raw[at : at+colon]
		if at += colon + 1; !namesSecret(name) {
			continue
		}
		if text := secretText.FindSubmatch(raw[at:]); text != nil {
			quote := slices.Concat(text[2], text[3])
			cleaned = append(cleaned, slices.Concat(raw[copied:at], text[1], quote, []byte(access.Redacted), quote)...)
			at += len(text[0])
			copied = at
		}
	}
	if cleaned == nil {
		return raw
	}
	if cleaned = append(cleaned, raw[copied:]...); !json.Valid(cleaned) {
		cleaned, _ = verb.Marshal(string(cleaned)) // A string always encodes.
	}
	return cleaned
}

// namesSecret reports whether the text before a colon ends in a secret's name and its closing quote.
func namesSecret(text []byte) bool {
	name, quoted := bytes.CutSuffix(bytes.TrimRight(text, " \t\r\n"), []byte(`"`))
	if !quoted {
		return false
	}
	name = bytes.TrimRight(name, `\`)
	end := func(length int) []byte { return name[max(0, len(name)-length):] }
	return slices.ContainsFunc(secretWords, func(word []byte) bool { return bytes.EqualFold(end(len(word)), word) }) && secretName.Match(end(longestSecretName))
}
