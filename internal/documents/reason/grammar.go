package reason

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"assay/internal/platform/lazy"
)

// The words below are in the singular, as tokens are.

// fillers are the words that name nothing. Those that suit only some figures are also in implied.go.
var fillers = lazy.Words(`a an the of in for at on during is was were are be been being has had have did do does what whats how much many
	its it their company firm group s there that this these those as by with amount value figure level balance quantity number worth
	year fiscal period fy end ended ending annual annually overall consolidated total reported report reporting recorded record posted
	post generated generate earned earn made make spent spend held hold paid pay stood stand came come amounted totaled totalled totaling reached delivered
	please tell me give show find get calculate compute determine say can you we i know about approximately roughly around
	gaap usd dollar both shown outlined listed stated provided directly explicitly according based out from to between and through
	across within under rate metric incurred inc corp corporation co ltd plc`)

// operators maps the words that ask for arithmetic to one word for each sense.
var operators = senses(map[string]string{
	"change":     `change changed movement variance`,
	"rise":       `increase increased rise rose risen climbed gained jumped up expand expanded`,
	"fall":       `decrease decreased decline declined fall fell fallen drop dropped reduction down shrank`,
	"growth":     `growth grow grew grown`,
	"cagr":       `cagr compound compounded`,
	"percent":    `percent percentage % pct`,
	"ratio":      `ratio proportion fraction`,
	"average":    `average mean`,
	"sum":        `sum combined cumulative aggregate together`,
	"difference": `difference`,
	"compare":    `compare compared comparison versus vs than`,
	"rank":       `rank ranked`,
	"trend":      `trend`,
	"most":       `largest larger highest higher greatest greater biggest bigger more most maximum`,
	"least":      `smallest smaller lowest lower least minimum`,
	"which":      `which who`,
	"margin":     `margin`,
	"over":       `over / divided ÷ against relative`,
	"minus":      `less minus − -`,
	"plus":       `plus +`,
	"or":         `or`,
})

func senses(bySense map[string]string) map[string]string {
	byWord := map[string]string{}
	for sense, words := range bySense {
		for word := range strings.FieldsSeq(words) {
			byWord[word] = sense
		}
	}
	return byWord
}

func isMark(word string) bool {
	r, _ := utf8.DecodeRuneInString(word)
	return !unicode.IsLetter(r) && !unicode.IsDigit(r)
}

// ordinary reports whether a word is understood without knowing any document.
func ordinary(word string) bool {
	return fillers.Has(word) || operators[word] != "" || strings.Trim(word, "()[]") == ""
}

var (
	// courtesies matches phrases that add nothing, although one of their words would name a segment elsewhere.
	courtesies = lazy.Regexp(`(?i)\b(?:(?:tell|give|show) us|would (?:like|you)|state (?:the|what|how)|u\.?s\.? gaap)\b`)
	// statements matches the names of the statements, which say where to look and not what for.
	statements = lazy.Regexp(`(?i)\b(?:(?:income|cash ?flows?|p&l|financial|profit and loss) statements?|balance sheets?|` +
		`statements? of (?:income|operations|earnings|cash ?flows?|financial position)|p&l|annual report|10-[kq]|(?:the )?table)\b`)
	// sourceNote matches a bracket that only says where a line is printed.
	sourceNote = lazy.Regexp(`(?i)[(\[](?:from|as shown in|shown in|per) (?:the )?[\pL& ]*(?:statement|sheet)[\pL ]*[)\]]`)
	// eitherWay matches a word for a change with its opposite in brackets.
	eitherWay = lazy.Regexp(`(?i)/? ?\((?:de|in)crease\)|/ ?(?:de|in)crease\b| or (?:de|in)crease\b`)
	// using matches a bracket that names a formula's inputs, and persona a sentence that says who is to answer.
	using   = lazy.Regexp(`(?i)\(using [^()]*\)`)
	persona = lazy.Regexp(`(?i)\b(?:analyst|banker|investor|perspective|standpoint)\b`)
	// presentation matches a request for a unit, and rounding one for decimal places.
	presentation = lazy.Regexp(`(?i)\bin (?:units of )?(?:(usd|eur|gbp|jpy|inr|us dollars|dollars|euros|\$) ?(thousands?|millions?|billions?|per share)?|` +
		`(thousands?|millions?|billions?)(?: of (?:dollars|usd))?|(percents?|percentage terms))(?:[^\pL\d]|$)|\bas a (%|percent(?:age)?)\s*(?:[).?]|$)`)
	rounding = lazy.Regexp(`(?i)\b(?:round(?:ed|ing)?(?: (?:your|the))?(?: answer| it)? )?to (\d|one|two|three|four) decimal(?: places?|s)?`)

	// inPoints matches a request for the change in a ratio as points.
	inPoints = lazy.Regexp(`(?i)\b(?:(basis|percentage)[- ]points?|bps)\b`)

	sentenceEnd = lazy.Regexp(`(?:[?!]|\pL{2}\.|[)\]\d]\.)\s+\p{Lu}|\n`)
	// abbreviated matches a text that ends in a full stop which ends no sentence.
	abbreviated = lazy.Regexp(`(?i)\b(?:inc|corp|co|ltd|vs|no|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.$`)
	asks        = lazy.Regexp(`(?i)\b(?:what|how|by how|which|in which|who)\b`)
	yesOrNo     = lazy.Regexp(`(?i)^\s*(?:is|are|was|were|has|have|had|do|does|did|will|would|should)\b`)
	// instruction matches a sentence that may be only about the manner of the answer, and caution one that may change its meaning.
	instruction = lazy.Regexp(`(?i)\b(?:analyst|banker|answer|respon[ds]|round|assum|us[ei]|utiliz|giv|bas[ei]|rely|please|approach|address|provide|question|calculate|compute|we (?:need|want)|^if)`)
	caution     = lazy.Regexp(`(?i)\b(?:(?:ex|in)clud|except|without|adjust|non-?gaap|pro ?forma|segment|organic|constant|forecast|project|instead|before|after|quarter|net of|per share|convert|previous|original)`)
	definition  = lazy.Regexp(`(?i)^\s*(?:define (.+?) as:?|(.+?) (?:here )?(?:is|are) (?:defined|calculated) as:?) (.+?)[.\s]*$`)
)

// split returns the sentences of a text.
func split(text string) (sentences []string) {
	start := 0
	for _, at := range sentenceEnd().FindAllStringIndex(text, -1) {
		end := at[0] + strings.IndexFunc(text[at[0]:at[1]], unicode.IsSpace)
		if !abbreviated().MatchString(text[start:end]) {
			sentences, start = append(sentences, text[start:end]), end
		}
	}
	return append(sentences, text[start:])
}
