package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"assay/internal/platform/fault"
	"assay/internal/research/skill"
	"assay/internal/research/skill/manifest"
)

func (p *program) skillsCommand() *cobra.Command {
	return group("skills", "List, run, validate and publish data skills",
		p.listSkillsCommand(), p.runSkillCommand(), p.validateSkillCommand(), p.publishSkillCommand())
}

func (p *program) listSkillsCommand() *cobra.Command {
	var asJSON bool
	return jsonFlag(&cobra.Command{
		Use: "list [WORDS...]", Aliases: []string{"search"}, Short: "List every skill, or the best for a question",
		RunE: func(cmd *cobra.Command, words []string) error {
			arguments := object{"query": strings.Join(words, " ")}
			if len(words) == 0 {
				arguments["limit"] = skill.MaxPublished
			}
			reply, err := p.call(cmd.Context(), request{verb: "search_skills", arguments: arguments})
			return shown(p, asJSON, reply, err, func(found skill.Found) error {
				rows := [][]string{{"SKILL", "VERSION", "STATE", "SUMMARY"}}
				for _, s := range found.Skills {
					rows = append(rows, []string{s.ID, strconv.Itoa(s.Version), skillState(s), s.Summary})
				}
				return p.table(rows)
			})
		},
	}, &asJSON)
}

func skillState(s skill.Listed) string {
	switch {
	case !s.Ready:
		return "needs " + s.Lacks
	case s.Deprecated != nil:
		return "deprecated"
	}
	return "ready"
}

func (p *program) runSkillCommand() *cobra.Command {
	var asJSON bool
	var out string
	var version int
	cmd := &cobra.Command{
		Use: "run SKILL [NAME=VALUE... | JSON]", Short: "Run a skill and print its first rows", Args: cobra.MinimumNArgs(1),
		Example: "  assay skills run sec.filings symbol=AAPL\n  assay skills run rates.yield_curve --out curve.parquet",
		RunE: func(cmd *cobra.Command, args []string) error {
			input, err := skillInput(args[1:])
			if err != nil {
				return err
			}
			arguments := object{"skill_id": args[0], "input": input}
			if version != 0 {
				arguments["version"] = version
			}
			progress, finish := p.progressBar(args[0])
			reply, err := p.call(cmd.Context(), request{verb: "run_skill", arguments: arguments, progress: progress, waits: true, answersWithRun: true})
			if finish(); asJSON {
				err = p.printJSON(reply, err)
			}
			return shown(p, false, reply, err, func(ran skill.Ran) error { return p.showRun(cmd.Context(), ran, asJSON, out) })
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "save every row to a .csv or .parquet `FILE`")
	cmd.Flags().IntVar(&version, "version", 0, "the skill's version, if not the newest")
	return jsonFlag(cmd, &asJSON)
}

// skillInput reads one JSON object, or pairs in which a name given twice makes a list.
func skillInput(words []string) (any, error) {
	if len(words) == 1 && strings.HasPrefix(strings.TrimSpace(words[0]), "{") {
		return words[0], nil
	}
	lists, input := map[string][]string{}, object{}
	for _, word := range words {
		name, value, ok := strings.Cut(word, "=")
		if !ok {
			return nil, fmt.Errorf("%s is not NAME=VALUE; `assay call describe_skill` lists a skill's inputs", fault.Quote(word))
		}
		if lists[name] = append(lists[name], value); len(lists[name]) == 1 {
			input[name] = value
		} else {
			input[name] = lists[name]
		}
	}
	return input, nil
}

func (p *program) readManifest(path string) ([]byte, error) {
	content, err := p.openFile(path)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	return io.ReadAll(io.LimitReader(decoded(content), manifest.MaxBytes+1))
}

func (p *program) validateSkillCommand() *cobra.Command {
	return &cobra.Command{
		Use: "validate FILE", Short: "Check a manifest without publishing it or calling anything", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			text, err := p.readManifest(args[0])
			if err != nil {
				return err
			}
			m, err := skill.Check(text, nil)
			if err == nil {
				fmt.Fprintf(p.out, "%s, version %d, is valid.\n", m.ID, m.Version)
			}
			return err
		},
	}
}

func (p *program) publishSkillCommand() *cobra.Command {
	var asJSON bool
	return jsonFlag(&cobra.Command{
		Use: "publish FILE", Short: "Add a manifest to the organisation's catalogue", Args: cobra.ExactArgs(1),
		Long: "Add a manifest to the organisation's catalogue. On a remote server it needs an admin's key.",
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := p.readManifest(args[0])
			if err != nil {
				return err
			}
			return operate(cmd.Context(), p, request{verb: "publish_skill", arguments: object{"manifest": string(text)}}, asJSON, func(published skill.Publication) error {
				_, err := fmt.Fprintf(p.out, "%s, version %d, is published: %s.\n", published.ID, published.Version, skillState(published.Listed))
				return err
			})
		},
	}, &asJSON)
}
