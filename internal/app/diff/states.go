package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
	"github.com/converge-gate/converge-gate/verdict"
)

// states describes things by name. Several can share one, as do a site's two
// reasons with the same code.
type states map[string]*state

type state struct {
	lines []string
	// items are the files or commits of findings.
	items map[string]bool
}

func (s states) at(name string) *state {
	if s[name] == nil {
		s[name] = &state{items: map[string]bool{}}
	}
	return s[name]
}

func (s states) add(name string, parts ...string) {
	named := s.at(name)
	if line := strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", "); line != "" {
		named.lines = append(named.lines, line)
	}
}

func (s *state) text() string { return strings.Join(slices.Sorted(slices.Values(s.lines)), "; ") }

func (s *state) equal(other *state) bool {
	return s.text() == other.text() && maps.Equal(s.items, other.items)
}

// describe leaves the items that the other state has too out of a long list, so that the ones that differ are seen.
func (s *state) describe(other *state) string {
	const most = 20
	if s == nil {
		return ""
	}
	var items []string
	shared := 0
	for _, item := range slices.Sorted(maps.Keys(s.items)) {
		if other != nil && other.items[item] && max(len(s.items), len(other.items)) > most {
			shared++
		} else {
			items = append(items, item)
		}
	}
	parts := slices.Clone(items[:min(most, len(items))])
	if len(items) > most {
		parts = append(parts, fmt.Sprintf("%d more", len(items)-most))
	}
	if shared > 0 {
		parts = append(parts, fmt.Sprintf("%d that both runs have", shared))
	}
	if text := s.text(); text != "" {
		parts = append(parts, text)
	}
	return strings.Join(parts, ", ")
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func at(commit string) string { return when(commit != "", "at "+words.Short(commit)) }

func outcome(r report.Report) states {
	all := states{}
	all.add("outcome", r.Outcome.String()+" ("+string(r.Command)+")")
	return all
}

func status(a reading.Audit) states {
	all := states{}
	all.add("status", string(a.Status))
	return all
}

func sites(r report.Report) states {
	all := states{}
	for _, s := range r.Sites {
		all.add(s.Path, string(reporttext.StandingOf(s.Outcome, s.Reasons)), s.Verdict, string(s.Kind), when(s.Branch != "", "on "+s.Branch), at(s.Head))
	}
	return all
}

// afterName matches what a list says about a file after its name, such as " (new)".
var afterName = lazy.Regexp(`( \([^()]*\))+$`)

// reasons goes by what was counted and listed. A message is prose, and can hold
// a time, a process id or the checkout's own path.
func reasons(result reading.Result, namesOnly bool) states {
	findings := result.Findings
	if findings == nil {
		for _, reason := range result.Report.Reasons() {
			findings = append(findings, finding.Finding{Reason: reason})
		}
	}
	all := states{}
	for _, f := range findings {
		name := reporttext.NewFinding(f.Reason).Name()
		items, rest := itemsOf(f)
		for _, item := range items {
			if namesOnly {
				item = afterName().ReplaceAllString(item, "")
			}
			// Part of a finding can be waived, under the same name.
			all.at(name).items[item+when(f.Waived, " (waived)")] = true
		}
		all.add(name, rest, when(f.Waived && len(items) == 0, "waived"))
	}
	return all
}

// itemsOf returns what a finding is about, and words for what is not in that list.
func itemsOf(f finding.Finding) (items []string, rest string) {
	aboutCommits := f.Code == verdict.Unpushed || f.Code == verdict.Squashed || f.Code == verdict.Stash
	switch {
	case f.Code == verdict.InUse, f.Code == verdict.Busy: // by whom, and since when
		return nil, string(f.Kind)
	case len(f.All) > 0 && !aboutCommits:
		for _, item := range f.All {
			if len(item.Under) == 0 {
				items = append(items, item.Line())
			}
			for _, name := range item.Under {
				items = append(items, finding.Item{Name: name, State: item.State}.Line())
			}
		}
		return items, ""
	case len(f.Items) > 0:
		return f.Items, when(f.Count > len(f.Items), fmt.Sprintf("%d in all", f.Count))
	case f.Count > 0:
		return nil, words.Count(f.Count, "item")
	}
	return nil, string(f.Kind)
}

func holdings(r report.Report) states {
	all := states{}
	for _, h := range r.Holdings {
		all.add(reporttext.Title(h), string(h.Disposition), at(h.Commit), when(h.Waived, "waived"))
	}
	return all
}

func probeCounts(t *transcripts.Transcript) states {
	counts := map[probe.Op]int{}
	for _, p := range t.Probes {
		counts[p.Question.Op]++
	}
	all := states{}
	for op, n := range counts {
		all.add(string(op), fmt.Sprint(n))
	}
	return all
}
