package rules

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/holdings"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// describeSite returns what is known of the sites at one path, short of a verdict.
func describeSite(sites ...*forest.Site) report.Site {
	site := report.Site{Path: sites[0].Found.Site, Kind: sites[0].Kind}
	for _, s := range slices.Backward(sites) {
		if s.Exists {
			site.Kind = s.Kind
			setDirectory(&site, s.Path)
		}
		if a := s.Admin; a != nil {
			site.AdminDir, site.LastActivity, site.Container = new(a.Dir), holdings.When(a.LastActivity()), a.Container
			site.Head, site.Branch = headOf(a)
			if a.Recorded != "" {
				site.RecordedPath = new(a.Recorded)
			}
		}
	}
	return site
}

func setDirectory(site *report.Site, dir string) {
	site.Directory = &dir
	if !utf8.ValidString(dir) {
		site.DirectoryBytes = []byte(dir)
	}
}

func describeRepository(repo *report.Repository, s *survey) {
	repo.Bare, repo.LastFetch = s.commits.Bare, holdings.When(s.commits.LastFetch)
	repo.PruneExpire = words.Name(s.forest.Config.Value.Get("gc", "", "worktreepruneexpire"))
	repo.Remotes = printableRemotes(s.store().Remotes)
}

var questions = [4]string{
	"What is at this site?",
	"Does the working tree hold anything found nowhere else?",
	"Do the commits exist elsewhere?",
	"Does someone else claim it?",
}

// answers sets out the four questions for the sites at one path.
func (r *reading) answers(s *survey, sites []*forest.Site) []report.Answer {
	all := make([]report.Answer, len(questions))
	for i, question := range questions {
		a := report.Answer{Question: question}
		var said []string
		var findings []finding.Finding
		for _, site := range sites {
			if l := s.ledgers(site)[i]; l != nil {
				found := s.testimonies(site)[i]
				said = append(said, found.Message)
				findings = append(findings, l.Reasons...)
				a.Found.RestsOn = append(a.Found.RestsOn, found.RestsOn...)
				a.Found.SetAside = append(a.Found.SetAside, found.SetAside...)
				a.Found.Probes = slices.Concat(a.Found.Probes, inquiry.Seqs(l.Answers), found.Probes)
			}
			if i == 1 { // a submodule is part of the working tree
				for _, sub := range s.submoduleJudgments(site) {
					findings = append(findings, sub.findings...)
				}
			}
		}
		slices.Sort(a.Found.Probes)
		a.Found.Probes = append([]int{}, slices.Compact(a.Found.Probes)...)
		a.Found.Message = strings.Join(slices.DeleteFunc(said, func(s string) bool { return s == "" }), "; ")
		a.Settled = a.Found.Message != "" && len(findings) == 0
		a.Reasons = finding.Reasons(r.waive(findings))
		if a.Found.Message == "" && len(a.Reasons) == 0 {
			a.Found.Message = "not asked, since git has no registration to ask through"
		}
		all[i] = a
	}
	return all
}

func (s *survey) testimonies(site *forest.Site) [4]witness.Testimony {
	elsewhere, unclaimed := s.witnesses(site)
	files := s.files[site].NothingStaged.Testimony()
	if site.Tree {
		files = s.files[site].Clean.Testimony()
	}
	return [4]witness.Testimony{{Claim: witness.Claim{Message: site.About}}, files, elsewhere.Testimony(), unclaimed.Testimony()}
}

// summarize names each different reason of a kind once, up to a few.
func summarize(site report.Site, kind verdict.Kind) string {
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
