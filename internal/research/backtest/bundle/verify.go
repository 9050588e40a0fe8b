package bundle

import (
	"bytes"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"assay/internal/platform/fault"
)

// Limits on what Verify reads, which keep a small zip from unpacking without end.
const (
	maxManifestBytes = 1 << 20
	maxFileBytes     = 8 << 30
	maxNamedProblems = 12
)

// litter is what file managers leave in a folder that was only looked at or zipped.
var litter = []string{".DS_Store", "Thumbs.db", "__MACOSX"}

// Verify checks that a folder holds exactly the eight files, unchanged since a
// trusted key signed them. A folder that holds nothing but the bundle's
// own folder, as re-zipping leaves it, is looked into.
func Verify(folder fs.FS, trusts func(key ed25519.PublicKey, runID string) (bool, error)) (*Manifest, error) {
	entries, err := list(folder)
	if err == nil && len(entries) == 1 && entries[0].IsDir() {
		if folder, err = fs.Sub(folder, entries[0].Name()); err == nil {
			entries, err = list(folder)
		}
	}
	if err != nil {
		return nil, fault.Invalid("bundle_unreadable", "The bundle cannot be read: %v.", err)
	}

	var text bytes.Buffer
	if problem := read(folder, entries, Attestation, &text, maxManifestBytes); problem != "" {
		return nil, altered([]string{problem})
	}
	manifest, key := authenticate(text.Bytes())
	if manifest == nil {
		return nil, altered([]string{Attestation + " was changed, so its signature does not hold"})
	}

	var problems []string
	for _, name := range Names[:len(Names)-1] {
		hash := sha256.New()
		if problem := read(folder, entries, name, hash, maxFileBytes); problem != "" {
			problems = append(problems, problem)
		} else if hex.EncodeToString(hash.Sum(nil)) != manifest.Files[name] {
			problems = append(problems, name+" was changed")
		}
	}
	for _, entry := range entries {
		if !slices.Contains(Names, entry.Name()) {
			problems = append(problems, fault.Quote(entry.Name())+" was added")
		}
	}
	if len(problems) > 0 {
		return nil, altered(problems)
	}
	trusted, err := trusts(key, manifest.RunID)
	if err != nil {
		return nil, err
	}
	if !trusted {
		return nil, fault.Invalid("unknown_signer",
			"The bundle was signed by the key %x, which is not trusted here. Anyone can sign files of their own, "+
				"so ask the sender for their key by another route and pass it with --signer.", []byte(key))
	}
	return manifest, nil
}

func altered(problems []string) error {
	return fault.Invalid("bundle_altered", "The bundle is not as it was signed: %s.", fault.Some(problems, maxNamedProblems))
}

func list(folder fs.FS) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(folder, ".")
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return slices.Contains(litter, e.Name()) }), err
}

// read copies a file to w, and returns what kept it from doing so.
func read(folder fs.FS, entries []fs.DirEntry, name string, w io.Writer, limit int64) (problem string) {
	i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	if i < 0 {
		return name + " is missing"
	}
	if !entries[i].Type().IsRegular() {
		return name + " is not a plain file"
	}
	file, err := folder.Open(name)
	if err != nil {
		return fmt.Sprintf("%s cannot be opened (%v)", name, err)
	}
	defer file.Close()
	switch n, err := io.Copy(w, io.LimitReader(file, limit+1)); {
	case err != nil:
		return fmt.Sprintf("%s cannot be read (%v)", name, err)
	case n > limit:
		return fmt.Sprintf("%s is over the limit of %d MiB", name, limit>>20)
	}
	return ""
}

// authenticate returns the manifest in text and the key that signed it, or nil
// if its own key did not sign exactly these bytes.
func authenticate(text []byte) (*Manifest, ed25519.PublicKey) {
	var manifest Manifest
	if json.Unmarshal(text, &manifest) != nil || manifest.Format != format {
		return nil, nil
	}
	key, err := ParseKey(manifest.PublicKey)
	if err != nil {
		return nil, nil
	}
	signature, err := hex.DecodeString(manifest.Signature)
	if err != nil {
		return nil, nil
	}
	before, after, found := bytes.Cut(text, fmt.Appendf(nil, `"signature": "%x"`, signature))
	if !found || !ed25519.Verify(key, slices.Concat(before, []byte(`"signature": ""`), after), signature) {
		return nil, nil
	}
	return &manifest, key
}

// ParseKey reads a public key as attestation.json writes it.
func ParseKey(text string) (ed25519.PublicKey, error) {
	key, err := hex.DecodeString(strings.TrimSpace(text))
	if err != nil || len(key) != ed25519.PublicKeySize {
		return nil, fault.Invalid("invalid_key", "%s is not a public key, which is 64 hexadecimal digits.", fault.Quote(text))
	}
	return key, nil
}
