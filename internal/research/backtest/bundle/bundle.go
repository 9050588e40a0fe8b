package bundle

import (
	"archive/zip"
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/klauspost/compress/flate"

	"assay/internal/research/backtest/attest"
)

// format names this layout of attestation.json. It also keeps a signature made
// for another purpose from passing as a bundle's.
const format = "assay-bundle/1"

// Statement is what a bundle's signer vouches for, beside the files.
type Statement struct {
	RunID         string    `json:"run_id"`
	CreatedAt     time.Time `json:"created_at"`
	SpecHash      string    `json:"spec_hash"`
	ResultHash    string    `json:"result_hash"`
	EngineVersion string    `json:"engine_version"`
	attest.Attestation
}

// Manifest is the content of attestation.json.
type Manifest struct {
	Format string `json:"format"`
	Statement
	// Files maps each of the other seven files to its SHA-256.
	Files     map[string]string `json:"files"`
	Algorithm string            `json:"algorithm"`
	PublicKey string            `json:"public_key"`
	// Signature covers every byte of the file as it reads with this member's text left empty.
	Signature string `json:"signature"`
}

// Entry describes one file.
type Entry struct {
	Name   string `json:"name"`
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// Bundle is eight files and their hashes, in the same order.
type Bundle struct {
	Files   []File
	Entries []Entry
	// PublicKey checks the signature, and is in hexadecimal.
	PublicKey string
	created   time.Time
}

// Seal adds attestation.json to the other seven files.
func Seal(files []File, statement Statement, key ed25519.PrivateKey) (*Bundle, error) {
	b := &Bundle{PublicKey: hex.EncodeToString(key.Public().(ed25519.PublicKey)), created: statement.CreatedAt}
	manifest := Manifest{
		Format: format, Statement: statement, Files: map[string]string{},
		Algorithm: "Ed25519", PublicKey: b.PublicKey,
	}
	for _, file := range files {
		manifest.Files[file.Name] = b.add(file)
	}
	unsigned, err := JSON(manifest)
	if err != nil {
		return nil, err
	}
	manifest.Signature = hex.EncodeToString(ed25519.Sign(key, unsigned))
	signed, err := JSON(manifest)
	if err != nil {
		return nil, err
	}
	b.add(Text(Attestation, signed))
	return b, nil
}

// add appends a file and returns its hash.
func (b *Bundle) add(file File) string {
	hash := sha256.New()
	size, _ := file.WriteTo(hash) // Writing to a hash never fails.
	entry := Entry{Name: file.Name, Bytes: size, SHA256: hex.EncodeToString(hash.Sum(nil))}
	b.Files, b.Entries = append(b.Files, file), append(b.Entries, entry)
	return entry.SHA256
}

// JSON writes a value as the bundle's JSON files hold it: indented, and with
// the < and > of formulas left readable.
func JSON(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); err != nil {
		return nil, fmt.Errorf("encode a bundle's file: %w", err)
	}
	return out.Bytes(), nil
}

// WriteZip writes the bundle as a zip archive.
func (b *Bundle) WriteZip(w io.Writer) error {
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(w, flate.BestSpeed)
	})
	for _, file := range b.Files {
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: file.Name, Method: zip.Deflate, Modified: b.created.UTC()})
		if err == nil {
			_, err = file.WriteTo(entry)
		}
		if err != nil {
			return fmt.Errorf("zip %s: %w", file.Name, err)
		}
	}
	return archive.Close()
}
