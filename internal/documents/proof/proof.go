// Package proof signs statements of fact, and checks them with no server and no database.
package proof

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"assay/internal/documents/library"
	"assay/internal/extract"
	"assay/internal/platform/store"
	"assay/internal/platform/verb"
)

// Format names this form of attestation, and begins what is signed.
const Format = "assay-facts/1"

// Attestation is a signed statement.
type Attestation struct {
	Format    string          `json:"format"`
	Statement json.RawMessage `json:"statement"`
	PublicKey []byte          `json:"public_key"`
	Signature []byte          `json:"signature"`
}

// Statement is what an attestation vouches for.
type Statement struct {
	ID          string          `json:"attestation_id"`
	WorkspaceID string          `json:"workspace_id"`
	Generation  string          `json:"generation"`
	AsOf        string          `json:"as_of,omitempty"`
	SignedAt    store.Time      `json:"signed_at"`
	SignedFor   string          `json:"signed_for"`
	Documents   []Document      `json:"documents"`
	Facts       []library.Shown `json:"facts"`
	Answers     []Answer        `json:"answers,omitempty"`
	Derivations []Step          `json:"derivations,omitempty"`
	// Claims are verdicts as doc_verify gives them.
	Claims []json.RawMessage `json:"claims,omitempty"`
}

// Document is a source of facts.
type Document struct {
	ID     string         `json:"document_id"`
	Name   string         `json:"name"`
	Format extract.Format `json:"format"`
	SHA256 string         `json:"sha256"`
	// TextSHA256 is the hash of the bytes in which receipts count. For HTML, CSV and text it is SHA256.
	TextSHA256 string `json:"text_sha256"`
}

// Answer is a question with what doc_ask gives for it.
type Answer struct {
	Question string   `json:"question"`
	Answer   string   `json:"answer"`
	Notes    []string `json:"notes,omitempty"`
	Proof    Step     `json:"proof"`
}

// Step is a value: a fact's, with its sign turned if Negated, or a formula's over inputs.
type Step struct {
	Value   string          `json:"value"`
	Unit    string          `json:"unit,omitempty"`
	FactID  string          `json:"fact_id,omitempty"`
	Negated bool            `json:"negated,omitempty"`
	Formula string          `json:"formula,omitempty"`
	Inputs  map[string]Step `json:"inputs,omitempty"`
}

// InputName returns the key of an input that a formula reads some years back.
func InputName(name string, yearsBack int) string { return strings.Repeat("prior ", yearsBack) + name }

// signed returns what the signature covers. The statement is in the canonical
// form of RFC 8785, so that a file saved by any JSON library still verifies.
func signed(statement json.RawMessage) ([]byte, error) {
	canonical := jsontext.Value(statement).Clone()
	err := canonical.Canonicalize()
	return append([]byte(Format+"\n"), canonical...), err
}

// Sign returns a statement's attestation as JSON.
func Sign(statement Statement, key ed25519.PrivateKey) ([]byte, error) {
	a := Attestation{Format: Format, PublicKey: key.Public().(ed25519.PublicKey)}
	var err error
	if a.Statement, err = verb.Marshal(statement); err != nil {
		return nil, fmt.Errorf("encode a statement: %w", err)
	}
	message, err := signed(a.Statement)
	if err != nil {
		return nil, fmt.Errorf("encode a statement: %w", err)
	}
	a.Signature = ed25519.Sign(key, message)
	return verb.Marshal(a)
}
