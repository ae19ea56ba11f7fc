package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
	"github.com/converge-gate/converge-gate/verdict"
)

// states describes things by name. Several can share one, as do a site's two
// reasons with the same code.
type states map[string][]string

func (s states) add(name string, parts ...string) {
	s[name] = append(s[name], strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", "))
}

func (s states) of(name string) string {
	return strings.Join(slices.Sorted(slices.Values(s[name])), "; ")
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func at(commit string) string { return when(commit != "", "at "+words.Short(commit)) }

func outcome(r report.Report) states {
	return states{"outcome": {r.Outcome.String() + " (" + string(r.Command) + ")"}}
}

func sites(r report.Report) states {
	all := states{}
	for _, s := range r.Sites {
		all.add(s.Path, render.Label(s.Outcome), s.Verdict, string(s.Kind), when(s.Branch != "", "on "+s.Branch), at(s.Head))
	}
	return all
}

// reasons goes by what was counted and listed. A message is prose, and can hold
// a time, a process id or the checkout's own path.
func reasons(r report.Report) states {
	all := states{}
	for _, reason := range r.Reasons() {
		name := string(reason.Code) + " in " + render.SiteName(reason.Site) + when(reason.Submodule != "", ", submodule "+reason.Submodule)
		found := string(reason.Kind)
		switch {
		case reason.Code == verdict.InUse, reason.Code == verdict.Busy: // by whom, and since when
		case len(reason.Items) > 0:
			found = strings.Join(reason.Items, ", ") + when(reason.Count > len(reason.Items), fmt.Sprintf(" and %d more", reason.Count-len(reason.Items)))
		case reason.Count > 0:
			found = words.Count(reason.Count, "item")
		}
		all.add(name, found, when(reason.Waived, "waived"))
	}
	return all
}

func holdings(r report.Report) states {
	all := states{}
	for _, h := range r.Holdings {
		all.add(render.Title(h), string(h.Disposition), at(h.Commit), when(h.Waived, "waived"))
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
