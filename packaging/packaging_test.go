package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestRepositoryIsReadFromEachFormOfAddress(t *testing.T) {
	for address, want := range map[string][]string{
		"https://github.com/an-owner/a.repo":             {"an-owner", "a.repo"},
		"https://github.com/an-owner/repo.git":           {"an-owner", "repo"},
		"https://user:token@github.com/an-owner/repo/":   {"an-owner", "repo"},
		"git@github.com:an-owner/repo.git":               {"an-owner", "repo"},
		"ssh://git@github.com/an-owner/repo.git":         {"an-owner", "repo"},
		"https://example.com/github.com/an-owner/repo":   nil,
		"https://github.com.example.com/an-owner/a.repo": nil,
		"/srv/git/assay.git":                             nil,
	} {
		got := gitHubAddress.FindStringSubmatch(address)
		if got != nil {
			got = got[1:]
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %q, want %q", address, got, want)
		}
	}
}

func TestRegistryEntryLeadsToTheBundle(t *testing.T) {
	var entry struct {
		Schema   string `json:"$schema"`
		Name     string
		Packages []struct{ Identifier, FileSha256 string }
	}
	text := registryEntry(map[string]string{"OWNER": "o", "REPOSITORY": "r", "VERSION": "1.2.3", "BUNDLE": "b.mcpb", "BUNDLE_SHA256": "abc"})
	if err := json.Unmarshal(text, &entry); err != nil {
		t.Fatal(err)
	}
	if bundle := entry.Packages[0]; entry.Schema == "" || entry.Name != "io.github.o/assay" ||
		bundle.Identifier != "https://github.com/o/r/releases/download/v1.2.3/b.mcpb" || bundle.FileSha256 != "abc" {
		t.Errorf("entry = %s", text)
	}
}

func TestLicencesAreFoundByName(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "THIRD_PARTY_LICENSES"), 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"License.txt", "NOTICE", "THIRD_PARTY_LICENSES/Other", "notice.go", "README.md"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("text of "+name), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	text, err := works{"a-module": licencesIn(dir)}.text()
	if err != nil {
		t.Fatal(err)
	}
	if got := string(text); strings.Count(got, "text of ") != 3 || strings.Contains(got, "notice.go") || !strings.Contains(got, "a-module: Other") {
		t.Errorf("licences = %s", got)
	}
	if _, err := (works{"bare": licencesIn(t.TempDir())}).text(); err == nil || !strings.Contains(err.Error(), "bare") {
		t.Errorf("a work without a licence gives %v", err)
	}
}
