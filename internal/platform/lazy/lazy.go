// Package lazy builds patterns and word lists on first use. A command needs few of
// them, and would otherwise pay for them all in start-up time and memory.
package lazy

import (
	"regexp"
	"strings"
	"sync"
)

// Pattern returns a regular expression, which it compiles the first time.
type Pattern func() *regexp.Regexp

// Regexp returns the pattern of an expression that is known to be valid.
func Regexp(expression string) Pattern {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// Set is a set of words.
type Set func() map[string]bool

// Words returns the set of the words in a list, which white space parts.
func Words(list string) Set {
	return sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for word := range strings.FieldsSeq(list) {
			set[word] = true
		}
		return set
	})
}

// Has reports whether a word is in the set.
func (s Set) Has(word string) bool { return s()[word] }
