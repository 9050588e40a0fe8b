package html

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

func TestRememberedTagsGiveTheLibrarysTokens(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"<p>", "</p>", "<br/>", `<a b=">">`, `<a b=">`, "<script>", "</script>", "<title>", "<title/>", "</title>", "<!--", "-->", "<", "</", ">", "5 ", `"`, "<?", "<ix:a id=1>",
	})
	rapid.Check(t, func(t *rapid.T) {
		source := []byte(strings.Join(rapid.SliceOfN(pieces, 30, 80).Draw(t, "pieces"), ""))
		var got, want [][2]int
		tokenize(source, func(batch []token) bool {
			for _, one := range batch {
				got = append(got, [2]int{int(one.kind), one.length})
			}
			return true
		})
		library := html.NewTokenizer(bytes.NewReader(source))
		for kind := library.Next(); kind != html.ErrorToken; kind = library.Next() {
			if want = append(want, [2]int{int(kind), len(library.Raw())}); kind == html.SelfClosingTagToken {
				library.NextIsNotRawText()
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%s: got %v, want %v", source, got, want)
		}
	})
}
