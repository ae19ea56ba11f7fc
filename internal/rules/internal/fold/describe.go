package fold

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/holdings"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// Describe returns the report's entry for the sites at one path, without a verdict yet.
func Describe(sites ...*forest.Site) report.Site {
	site := report.Site{Path: sites[0].Found.Site, Kind: sites[0].Kind}
	for _, s := range slices.Backward(sites) {
		if s.Exists {
			site.Kind = s.Kind
			SetDirectory(&site, s.Path)
		}
		if a := s.Admin; a != nil {
			site.AdminDir, site.LastActivity, site.Container = new(a.Dir), holdings.When(a.LastActivity()), a.Container
			site.Head, site.Branch = a.Head(), finding.BranchName(a.Branch)
			if a.Recorded != "" {
				site.RecordedPath = new(a.Recorded)
			}
		}
	}
	return site
}

// SetDirectory records a site's directory. JSON cannot carry a name that is not UTF-8, so such a name is given as bytes too.
func SetDirectory(site *report.Site, dir string) {
	site.Directory = &dir
	if !utf8.ValidString(dir) {
		site.DirectoryBytes = []byte(dir)
	}
}

// Summarize fills in a site's two one-line summaries of its reasons.
func Summarize(site *report.Site) {
	site.WouldLose = summarizeKind(*site, verdict.Holds)
	site.CouldNotTell = summarizeKind(*site, verdict.CouldNotProve)
}

// summarizeKind joins the summaries of a site's reasons of one kind. It counts repeats, and stops
// after a few: "1 stash entry (2 times); 3 uncommitted files in .worktrees/login; 4 more reasons".
func summarizeKind(site report.Site, kind verdict.Kind) string {
	const most = 5
	var parts []string
	times, rest := map[string]int{}, 0
	for _, reason := range site.Reasons {
		part := reason.Summary
		if reason.Site != site.Path {
			part += " in " + reason.Site
		}
		switch {
		case reason.Kind != kind:
		case times[part] > 0:
			times[part]++
		case len(parts) == most:
			rest++
		default:
			parts = append(parts, part)
			times[part] = 1
		}
	}
	for i, part := range parts {
		if times[part] > 1 {
			parts[i] += " (" + words.Count(times[part], "time") + ")"
		}
	}
	if rest > 0 {
		parts = append(parts, words.Count(rest, "more reason"))
	}
	return strings.Join(parts, "; ")
}
