package cli

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"assay/internal/documents/proof"
	"assay/internal/documents/reason"
	"assay/internal/extract"
)

// attestationAt returns the attestation of facts in a file, and false if it holds none.
func attestationAt(path string) (proof.Attestation, bool) {
	content, err := readUpTo(path, proof.MaxBytes)
	if err != nil {
		return proof.Attestation{}, false
	}
	return proof.Find(content)
}

func readUpTo(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit+1))
}

// verifyFacts checks an attestation of facts, and its receipts in the documents given.
func (p *program) verifyFacts(ctx context.Context, attestation proof.Attestation, documents []string, trusted []ed25519.PublicKey) error {
	statement, err := attestation.Check()
	if err != nil {
		return err
	}
	key, whose := ed25519.PublicKey(attestation.PublicKey), "the key given"
	if !slices.ContainsFunc(trusted, func(k ed25519.PublicKey) bool { return k.Equal(key) }) {
		own, err := p.ownKey(ctx)
		if err != nil {
			return err
		}
		if whose = "this install"; !key.Equal(own) {
			return fmt.Errorf("the attestation is whole, but another install signed it; if you trust that one, add --signer %x", attestation.PublicKey)
		}
	}
	paths, _, err := documentsAt(documents)
	if err != nil {
		return err
	}
	reader, checked := extract.NewReader(""), map[string]bool{}
	defer reader.Close()
	for _, path := range paths {
		content, err := readUpTo(path, extract.MaxBytes)
		if err != nil {
			return err
		}
		read, err := reader.Read(ctx, filepath.Base(path), content)
		// A folder may hold other documents too.
		if !slices.Contains(documents, path) && (err != nil || !statement.Cites(read)) {
			continue
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if err := statement.CheckReceipts(path, read, checked); err != nil {
			return err
		}
	}
	fmt.Fprintf(p.out, "Verified: the facts are as %s signed them, and each derivation gives its value again.\n\n", whose)
	receipts := fmt.Sprintf("%d of %d read again from the documents", len(checked), len(statement.Facts))
	if len(paths) == 0 {
		receipts = "not read again; name the documents after the attestation to check them"
	}
	return p.table(append([][]string{
		{"Attestation", statement.ID},
		{"Generation", statement.Generation},
		{"Facts", strconv.Itoa(len(statement.Facts))},
		{"Receipts", receipts},
		{"Signer", hex.EncodeToString(key)},
	}, attested(statement)...))
}

// attested lists what a statement concludes. A signed verdict may be against its claim, which "Verified" alone would hide.
func attested(statement proof.Statement) (rows [][]string) {
	for _, a := range statement.Answers {
		rows = append(rows, []string{"Question", a.Question}, []string{"  Answer", a.Answer})
		for _, note := range a.Notes {
			rows = append(rows, []string{"  Note", note})
		}
	}
	for _, step := range statement.Derivations {
		rows = append(rows, []string{"Derivation", step.Formula + " = " + strings.TrimSpace(step.Value+" "+step.Unit)})
	}
	for _, encoded := range statement.Claims {
		var v reason.Verdict
		_ = json.Unmarshal(encoded, &v) // One that cannot be read is shown without a verdict.
		rows = append(rows, []string{"Claim", cmp.Or(v.Text, v.Value)}, []string{"  Verdict", v.Verdict + ": " + v.Reason})
	}
	return rows
}

// ownKey opens the data directory for the key that it signs with.
func (p *program) ownKey(ctx context.Context) (ed25519.PublicKey, error) {
	install, err := p.open(ctx)
	if err != nil {
		return nil, err
	}
	return install.Signer().PublicKey(ctx)
}
