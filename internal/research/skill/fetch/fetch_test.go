package fetch

import (
	"errors"
	"strings"
	"testing"

	"github.com/itchyny/gojq"
)

func TestHelpers(t *testing.T) {
	for text, want := range map[string]string{
		`["$1,250.5", ".", "N/A", null, {raw: 2}, "(3)"] | map(num)`: `[1250.5,null,null,null,2,-3]`,
		`"4.33%" | percent`: `0.0433`,
		`[86400, "2024-01-31T23:00:00-05:00", "20240131", "Mon, 02 Jan 2006 15:04:05 GMT", ""] | map(day)`: `["1970-01-02","2024-01-31","2024-01-31","2006-01-02",null]`,
		`"2024-01-31T23:00:00-05:00" | instant`:                          `"2024-02-01T04:00:00Z"`,
		`"01/02/2024" | day("%d/%m/%Y") | add_days(28)`:                  `"2024-02-29"`,
		`1720000000 | local("America/New_York")`:                         `"2024-07-03T05:46:40-04:00"`,
		`[[["a", "b"], ["1"]] | records]`:                                `[{"a":"1","b":null}]`,
		`"<a x='1' xmlns:n='u'><n:b>1</n:b><b>2</b><c/>t</a>" | fromxml`: `{"a":{"#text":"t","@x":"1","b":["1","2"],"c":""}}`,
		`"<p>a&amp;b<script>x</script> c" | plain`:                       `"a&b c"`,
		`["01/02/2024", "soon"] | map(try day catch "refused")`:          `["refused","refused"]`,
		`"lots" | try num catch "refused"`:                               `"refused"`,
		`[$ENV, env]`:                                                    `[{},{}]`,
	} {
		e, err := compile(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		value, err := e.first(t.Context(), nil, scope{})
		if got, _ := gojq.Marshal(value); string(got) != want || err != nil {
			t.Errorf("%s = %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestAnEndlessMappingIsStopped(t *testing.T) {
	e, _ := compile(`range(infinite)`)
	if _, err := e.all(t.Context(), nil, scope{}); !errors.Is(err, errTooMuch) {
		t.Errorf("err = %v", err)
	}
	if _, err := decodeXML([]byte(strings.Repeat("<a>", 1000))); err == nil || !strings.Contains(err.Error(), "deep") {
		t.Errorf("err = %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`<a b="c"><d>1</d><d/></a>`))
	f.Add([]byte("a,b\n1,2"))
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, format := range []string{"xml", "csv", "json"} {
			if value, err := decode(t.Context(), body, format, false); err == nil {
				if _, err := gojq.Marshal(value); err != nil {
					t.Fatal(err)
				}
			}
		}
	})
}

func TestAReplyOfTooManyValuesIsNotDecoded(t *testing.T) {
	for format, value := range map[string]string{"json": "1,", "csv": "1\n", "xml": "<c/>"} {
		_, err := decode(t.Context(), []byte(strings.Repeat(value, maxValues+1)), format, false)
		if err == nil || !strings.Contains(err.Error(), "values, the limit") {
			t.Errorf("%s: %v", format, err)
		}
	}
}
