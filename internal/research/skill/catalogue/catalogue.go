// Package catalogue holds the built-in providers and fetching skills, which are data.
package catalogue

import (
	"embed"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"assay/internal/platform/fault"
	"assay/internal/platform/verb"
	"assay/internal/research/skill/manifest"
)

//go:embed providers skills
var files embed.FS

// Provider is a built-in provider.
type Provider struct {
	manifest.Provider
	// Probe is the skill whose example `assay doctor` runs to try the provider.
	Probe string `json:"probe" required:"true"`
}

// Providers returns the built-in providers, by name.
var Providers = sync.OnceValue(func() map[string]*Provider {
	providers, form := map[string]*Provider{}, verb.FormOf(reflect.TypeFor[Provider]())
	for _, name := range names("providers") {
		read("providers", name, func(text []byte) error {
			raw, err := manifest.ToJSON(text)
			if err != nil {
				return err
			}
			value, faults := form.Read(raw, "provider")
			providers[value.(*Provider).Name] = value.(*Provider)
			return faults.Err("invalid_provider")
		})
	}
	return providers
})

// IDs lists the built-in fetching skills. Each one's file is named by its id.
func IDs() []string { return names("skills") }

// Manifest reads the skill with one of those ids.
func Manifest(id string) (m *manifest.Manifest) {
	read("skills", id, func(text []byte) error {
		var faults fault.List
		if m, faults = manifest.Read(text); m != nil && m.ID != id {
			faults.Add("manifest.id", "It is not the name of its file.", "Rename one.")
		}
		return faults.Err("invalid_manifest")
	})
	return m
}

// Manifests reads them all.
func Manifests() (manifests []*manifest.Manifest) {
	for _, id := range IDs() {
		manifests = append(manifests, Manifest(id))
	}
	return manifests
}

const extension = ".yaml"

func names(folder string) (all []string) {
	entries, _ := files.ReadDir(folder) // It is embedded.
	for _, entry := range entries {
		all = append(all, strings.TrimSuffix(entry.Name(), extension))
	}
	return all
}

// read parses a file. It is part of the program, so a fault in it is a bug, which any test finds.
func read(folder, name string, parse func(text []byte) error) {
	text, err := files.ReadFile(folder + "/" + name + extension)
	if err == nil {
		err = parse(text)
	}
	if err != nil {
		panic(fmt.Sprintf("%s/%s: %v", folder, name, err))
	}
}
