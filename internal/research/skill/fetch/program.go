// Package fetch runs the steps of fetching skills: requests from templates,
// paging, and mappings from JSON, CSV and XML to typed rows.
package fetch

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"assay/internal/platform/fault"
	"assay/internal/research/skill/manifest"
)

// Program is a manifest with its expressions compiled.
type Program struct {
	*manifest.Manifest
	// Published is false for a built-in skill.
	Published bool
	sources   []source
}

type source struct {
	provider *manifest.Provider
	errors   *expression
	when     *expression
	steps    []step
}

type step struct {
	manifest.Step
	when, each, body, next, input, mapping *expression
	url                                    template
	query, headers                         map[string]template
}

// compiler gathers the faults of one manifest.
type compiler struct {
	faults fault.List
	// origins are the schemes and hosts that its requests go to, by field.
	origins map[string]*url.URL
	// published is true for a manifest that is not built in.
	published bool
}

func (c *compiler) expression(text, field string) *expression {
	e, err := compile(text)
	if c.note(err, field); e != nil {
		e.published = c.published
	}
	return e
}

func (c *compiler) template(text, field string) template {
	t, err := compileTemplate(text)
	c.note(err, field)
	for _, hole := range t.holes {
		hole.published = c.published
	}
	return t
}

func (c *compiler) note(err error, field string) {
	if err != nil {
		c.faults.Add(field, "This jq does not compile: "+err.Error()+".", "The variables are "+strings.Join(variables, ", ")+".")
	}
}

func (c *compiler) templates(texts map[string]string, field string) map[string]template {
	out := map[string]template{}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		out[name] = c.template(texts[name], field+"."+name)
	}
	return out
}

// Compile compiles a manifest's sources, given the built-in providers. For a
// published one, reach is asked about each host. It returns every fault.
func Compile(m *manifest.Manifest, published bool, builtIn map[string]*manifest.Provider, reach func(*url.URL) error) (*Program, fault.List) {
	c := &compiler{origins: map[string]*url.URL{}, published: published}
	p := &Program{Manifest: m, Published: published}
	if len(m.Sources) == 0 || len(m.Columns) == 0 {
		c.faults.Add("manifest", "A skill needs sources and columns.", "Add at least one of each.")
	}
	c.checkOwn(m.Provider, builtIn)
	for i, declared := range m.Sources {
		field := fmt.Sprintf("manifest.sources[%d]", i)
		s := source{provider: builtIn[declared.Provider], when: c.expression(declared.When, field+".when")}
		if own := m.Provider; own != nil && cmp.Or(declared.Provider, own.Name) == own.Name {
			s.provider = own
		}
		if s.provider == nil {
			c.faults.Add(field+".provider", "There is no provider "+fault.Quote(declared.Provider)+".",
				"Describe your own under provider, or name a built-in one: "+strings.Join(slices.Sorted(maps.Keys(builtIn)), ", ")+".")
			s.provider = new(manifest.Provider)
		}
		s.errors = c.expression(s.provider.Error, "manifest.provider.error")
		for j, declared := range declared.Steps {
			s.steps = append(s.steps, c.step(declared, s.provider, fmt.Sprintf("%s.steps[%d]", field, j)))
		}
		p.sources = append(p.sources, s)
	}
	for _, field := range slices.Sorted(maps.Keys(c.origins)) {
		if reach != nil {
			if err := reach(c.origins[field]); err != nil {
				c.faults.Add(field, err.Error(), "")
			}
		}
	}
	return p, c.faults
}

// checkOwn keeps a manifest's own provider from passing for another, whose key it would then be sent.
func (c *compiler) checkOwn(own *manifest.Provider, builtIn map[string]*manifest.Provider) {
	switch {
	case own == nil:
	case builtIn[own.Name] != nil:
		c.faults.Add("manifest.provider.name", own.Name+" is a built-in provider, and its key goes only to it.",
			"Choose another name, or leave provider out and name it in the source.")
	case len(own.Hosts) > 0:
		c.faults.Add("manifest.provider.hosts", "A manifest cannot say where a key may go.", "Leave it out; the operator sets "+own.Setting("URL")+".")
	case own.Key != nil && len(slices.DeleteFunc([]string{own.Key.Header, own.Key.Query, own.Key.Body}, func(place string) bool { return place == "" })) != 1:
		c.faults.Add("manifest.provider.key", "A key goes in one place.", "Give one of header, query and body.")
	}
}

func (c *compiler) step(declared manifest.Step, provider *manifest.Provider, field string) step {
	s := step{
		Step: declared,
		when: c.expression(declared.When, field+".when"), each: c.expression(declared.Each, field+".each"),
		body: c.expression(declared.Body, field+".body"), next: c.expression(declared.Next, field+".next"),
		input: c.expression(declared.Input, field+".input"), mapping: c.expression(declared.Map, field+".map"),
		url: c.template(declared.URL, field+".url"), query: c.templates(declared.Query, field+".query"), headers: c.templates(declared.Headers, field+".headers"),
	}
	switch {
	case declared.URL != "" && declared.Skill != "":
		c.faults.Add(field, "A step has a url or a skill, not both.", "Make two steps.")
	case declared.URL == "" && declared.Next != "":
		c.faults.Add(field+".next", "Only a request has pages.", "Add a url, or leave next out.")
	case declared.Handshake && provider.Handshake == nil:
		c.faults.Add(field+".handshake", "The provider has no handshake.", "Leave it out.")
	case declared.URL != "":
		c.origin(s.url, provider, field+".url")
	}
	return s
}

// origin requires a URL's host to be written out, so that no input or reply can choose it.
func (c *compiler) origin(t template, provider *manifest.Provider, field string) {
	u, err := url.Parse(t.literals[0])
	switch {
	case err != nil || u.Host == "" || u.User != nil || u.Scheme != "http" && u.Scheme != "https" || len(t.holes) > 0 && u.Path == "":
		c.faults.Add(field, "A URL begins with its scheme, its host and a slash, written out.", "Write it like https://api.example.com/prices/{{ .symbol }}.")
	case strings.Contains(strings.Join(t.literals, ""), "?"):
		c.faults.Add(field, "A URL has no query of its own.", "Put its parameters under query.")
	case len(provider.Hosts) > 0 && !provider.Owns(u):
		c.faults.Add(field, fmt.Sprintf("%s is not a host of %s, whose key goes only to it.", u.Host, &provider.Provider),
			"Use https with "+strings.Join(provider.Hosts, " or ")+", or describe a provider of your own.")
	default:
		c.origins[field] = u
	}
}
