// Package catalogue holds the built-in providers and fetching skills, which are data.
package catalogue

import (
	"embed"
	"fmt"
	"io/fs"
	"reflect"
	"sync"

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
	each("providers/*.yaml", func(text []byte) error {
		raw, err := manifest.ToJSON(text)
		if err != nil {
			return err
		}
		value, faults := form.Read(raw, "provider")
		providers[value.(*Provider).Name] = value.(*Provider)
		return faults.Err("invalid_provider")
	})
	return providers
})

// Manifests returns the built-in fetching skills.
var Manifests = sync.OnceValue(func() (manifests []*manifest.Manifest) {
	each("skills/*.yaml", func(text []byte) error {
		m, faults := manifest.Read(text)
		manifests = append(manifests, m)
		return faults.Err("invalid_manifest")
	})
	return manifests
})

// each reads the files that match. They are part of the program, so a fault in one is a bug, which any test finds.
func each(pattern string, read func(text []byte) error) {
	names, _ := fs.Glob(files, pattern) // The pattern is well formed.
	for _, name := range names {
		text, err := files.ReadFile(name)
		if err == nil {
			err = read(text)
		}
		if err != nil {
			panic(fmt.Sprintf("%s: %v", name, err))
		}
	}
}
