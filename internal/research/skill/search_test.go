package skill_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"assay/internal/apptest"
	"assay/internal/testenv"
)

func TestARightSkillIsInTheTopThreeForNineQuestionsInTen(t *testing.T) {
	t.Run("ours", func(t *testing.T) { measureSearch(t, "testdata/questions.tsv") })
	t.Run("held out", func(t *testing.T) { measureSearch(t, "testdata/held-out.tsv") })
	t.Run("sample", func(t *testing.T) { measureSearch(t, testenv.Shared(t, "data/skill-queries.tsv")) })
}

func measureSearch(t *testing.T, path string) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	c := apptest.New(t).As(t, "acme")
	asked, found := 0, 0
	for line := range strings.Lines(string(text)) {
		question, list, _ := strings.Cut(strings.TrimSpace(line), "\t")
		// A question counts only if the catalogue has a skill that answers it.
		right := slices.DeleteFunc(strings.Split(list, ","), func(id string) bool { return c.Try(t, "describe_skill", args{"skill_id": id}).Status != 200 })
		if strings.HasPrefix(question, "#") || len(right) == 0 {
			continue
		}
		reply := c.Call(t, "search_skills", args{"query": question, "limit": 3})
		var top []string
		for i := range reply.Len("skills") {
			top = append(top, reply.Text(fmt.Sprintf("skills.%d.skill_id", i)))
		}
		if asked++; slices.ContainsFunc(top, func(id string) bool { return slices.Contains(right, id) }) {
			found++
		} else {
			t.Logf("%q gave %v, not %v", question, top, right)
		}
	}
	if t.Logf("%d of %d", found, asked); asked == 0 || found*10 < asked*9 {
		t.Error("fewer than 90% were found")
	}
}
