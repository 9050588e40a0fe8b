package catalogue_test

import (
	"os"
	"slices"
	"testing"

	"assay/internal/apptest"
	"assay/internal/research/skill"
	"assay/internal/research/skill/catalogue"
)

type args = apptest.Args

func TestEveryBuiltInManifestCompilesAndIsRich(t *testing.T) {
	probes := map[string][]string{}
	for _, m := range catalogue.Manifests() {
		text, err := os.ReadFile("skills/" + m.ID + ".yaml")
		if err == nil {
			_, err = skill.Check(text, nil)
		}
		if err != nil {
			t.Errorf("%s: %v", m.ID, err)
		}
		if len(m.Keywords) < 8 || len(m.Questions) < 5 || m.Description == "" {
			t.Errorf("%s gives a search too little to go on", m.ID)
		}
		for _, column := range m.Columns {
			if column.Type == "number" && column.Unit == "" {
				t.Errorf("%s: %s has no unit", m.ID, column.Name)
			}
		}
		probes[m.ID] = m.Providers()
	}
	for name, provider := range catalogue.Providers() {
		if !slices.Contains(probes[provider.Probe], name) {
			t.Errorf("the probe of %s does not use it", name)
		}
	}
}
