package bundle

import (
	"archive/zip"
	"bytes"
	"crypto/ed25519"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"assay/internal/platform/fault"
	"assay/internal/research/backtest/attest"
)

// keyOf returns a key, and a judge that trusts it alone.
func keyOf(seed byte) (ed25519.PrivateKey, func(ed25519.PublicKey, string) (bool, error)) {
	key := ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize))
	return key, func(k ed25519.PublicKey, _ string) (bool, error) { return k.Equal(key.Public()), nil }
}

func sealed(t *testing.T, key ed25519.PrivateKey) *Bundle {
	t.Helper()
	var files []File
	for _, name := range Names[:7] {
		files = append(files, Text(name, []byte("content of\n"+name)))
	}
	b, err := Seal(files, Statement{RunID: "run_1", CreatedAt: time.Unix(1e9, 0).UTC(), Attestation: attest.Attestation{Verdict: attest.Warn}}, key)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func unpacked(t *testing.T, b *Bundle, prefix string) fstest.MapFS {
	t.Helper()
	folder := fstest.MapFS{}
	for i, file := range b.Files {
		var content bytes.Buffer
		if size, err := file.WriteTo(&content); err != nil || size != b.Entries[i].Bytes {
			t.Fatalf("%s: wrote %d bytes of %d: %v", file.Name, size, b.Entries[i].Bytes, err)
		}
		folder[prefix+file.Name] = &fstest.MapFile{Data: content.Bytes()}
	}
	return folder
}

func TestAnUntouchedBundleVerifiesHoweverItIsHeld(t *testing.T) {
	key, trusted := keyOf(1)
	b := sealed(t, key)
	var archive bytes.Buffer
	if err := b.WriteZip(&archive); err != nil {
		t.Fatal(err)
	}
	zipped, err := zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len()))
	if err != nil {
		t.Fatal(err)
	}
	browsed := unpacked(t, b, "")
	browsed[".DS_Store"] = &fstest.MapFile{}
	for name, folder := range map[string]fs.FS{"zip": zipped, "browsed": browsed, "nested": unpacked(t, b, "run/")} {
		if manifest, err := Verify(folder, trusted); err != nil || manifest.RunID != "run_1" || manifest.Verdict != attest.Warn {
			t.Errorf("%s: %+v, %v", name, manifest, err)
		}
	}
}

func TestVerifyNamesEachFileThatDiffers(t *testing.T) {
	key, trusted := keyOf(1)
	folder := unpacked(t, sealed(t, key), "")
	folder[Orders].Data = []byte("edited")
	folder[Report].Mode = fs.ModeSymlink
	delete(folder, Equity)
	folder["better.csv"] = &fstest.MapFile{}
	_, err := Verify(folder, trusted)
	for _, want := range []string{"orders.csv was changed", "equity.csv is missing", `"better.csv" was added`, "report.html is not a plain file"} {
		if fault.Code(err) != "bundle_altered" || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v lacks %q", err, want)
		}
	}
	if _, err := Verify(fstest.MapFS{}, trusted); err == nil || !strings.Contains(err.Error(), "attestation.json is missing") {
		t.Errorf("empty folder: %v", err)
	}
}

func TestTheSignatureCoversEveryByteOfTheAttestation(t *testing.T) {
	key, trusted := keyOf(1)
	folder := unpacked(t, sealed(t, key), "")
	original := folder[Attestation].Data
	for i := range original {
		// This bit turns a letter's case, which JSON names and hexadecimal digits both ignore.
		folder[Attestation].Data = slices.Clone(original)
		folder[Attestation].Data[i] ^= 0x20
		if _, err := Verify(folder, trusted); fault.Code(err) != "bundle_altered" {
			t.Fatalf("byte %d changed: %v", i, err)
		}
	}
}

func TestOnlyATrustedSignerVerifies(t *testing.T) {
	_, trusted := keyOf(1)
	stranger, theirs := keyOf(2)
	folder := unpacked(t, sealed(t, stranger), "")
	if _, err := Verify(folder, trusted); fault.Code(err) != "unknown_signer" {
		t.Errorf("a stranger's bundle: %v", err)
	}
	if _, err := Verify(folder, theirs); err != nil {
		t.Errorf("with the stranger's key: %v", err)
	}
	if _, err := ParseKey("abcd"); fault.Code(err) != "invalid_key" {
		t.Errorf("a short key: %v", err)
	}
}

func TestTextSplitsIntoShortWholeLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		content := strings.Repeat(rapid.StringOf(rapid.RuneFrom([]rune("a€\n"))).Draw(t, "part"), rapid.IntRange(0, 900).Draw(t, "times"))
		file := Text("f", []byte(content))
		var joined []byte
		for i := range file.Lines {
			line := file.Append(nil, i)
			if len(line) > maxLineBytes+utf8.UTFMax || !utf8.Valid(line) {
				t.Fatalf("line %d is %q", i, line)
			}
			joined = append(joined, line...)
		}
		if string(joined) != content {
			t.Fatalf("lines join to %q", joined)
		}
	})
}
