package gate

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/converge-gate/converge-gate/internal/forest"
	"github.com/converge-gate/converge-gate/internal/holdings"
	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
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
			if site.Head, site.Branch = headOf(a); a.Recorded != "" {
				site.RecordedPath = new(a.Recorded)
			}
		}
	}
	return site
}

func setDirectory(site *report.Site, dir string) {
	if site.Directory = &dir; !utf8.ValidString(dir) {
		site.DirectoryBytes = []byte(dir)
	}
}

func describeRepository(repo *report.Repository, s *survey) {
	repo.Bare, repo.LastFetch = s.commits.Bare, holdings.When(s.commits.LastFetch)
	repo.PruneExpire = words.Name(s.forest.Config.Value.Get("gc", "", "worktreepruneexpire"))
	repo.Remotes = describeRemotes(s)
}

func describeRemotes(s *survey) (remotes []report.Remote) {
	for _, m := range s.commits.Remotes {
		remotes = append(remotes, report.Remote{
			Name: words.Name(m.Name), URL: words.Name(m.URLs[0]), Fetch: words.Names(m.Fetch, len(m.Fetch)),
			Narrow: m.Tracking("refs/heads/any branch") == "", DefaultBranch: words.Name(m.Default), Distrust: m.Distrust,
		})
	}
	return remotes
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
		for _, site := range sites {
			if l := s.ledgers(site)[i]; l != nil {
				found := s.testimonies(site)[i]
				said, a.Reasons = append(said, found.Message), append(a.Reasons, l.Reasons...)
				a.Found.RestsOn, a.Found.SetAside = append(a.Found.RestsOn, found.RestsOn...), append(a.Found.SetAside, found.SetAside...)
				a.Found.Probes = slices.Concat(a.Found.Probes, inquiry.Seqs(l.Answers), found.Probes)
			}
			if i == 1 { // a submodule is part of the working tree
				for _, sub := range s.submoduleVerdicts(site) {
					a.Reasons = append(a.Reasons, sub.Reasons()...)
				}
			}
		}
		slices.Sort(a.Found.Probes)
		a.Found.Probes = append([]int{}, slices.Compact(a.Found.Probes)...)
		a.Found.Message = strings.Join(slices.DeleteFunc(said, func(s string) bool { return s == "" }), "; ")
		a.Settled, a.Reasons = a.Found.Message != "" && len(a.Reasons) == 0, r.waive(a.Reasons)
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
