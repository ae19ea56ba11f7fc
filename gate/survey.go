package gate

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/claim"
	"github.com/converge-gate/converge-gate/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/forest"
	"github.com/converge-gate/converge-gate/internal/holdings"
	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/reach"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A survey is the four questions, asked of one repository: the clone, or a submodule.
type survey struct {
	forest     *forest.Forest
	files      map[*forest.Site]dirt.Result
	commits    *reach.Result
	claims     map[*forest.Site]*claim.Result
	submodules map[*forest.Site][]*survey
	// unopened says why a submodule could not be read. The rest is then empty.
	unopened []verdict.Reason
}

// A scope selects the sites to judge.
type scope struct {
	covers func(*forest.Site) bool
	// searched are more working trees to look through, for the strays in them.
	searched []*forest.Site
	// shared adds the refs and the stash.
	shared bool
}

func everything(*forest.Site) bool { return true }

func (r *reading) survey(t *inquiry.Task, f *forest.Forest, in scope, outer []string) *survey {
	s := &survey{forest: f, files: map[*forest.Site]dirt.Result{}, submodules: map[*forest.Site][]*survey{}}
	outside := func(site *forest.Site) bool { return !in.covers(site) }
	known := slices.DeleteFunc(f.Known(), outside)
	trees := slices.DeleteFunc(f.Known(), func(site *forest.Site) bool { return outside(site) && !slices.Contains(in.searched, site) })
	t.Together(func(t *inquiry.Task) {
		rules := reach.Rules{Bare: r.settings.bare, EventCommit: r.eventCommit, Deep: r.deep, Live: r.live, ByContent: !r.strict, Outer: outer}
		s.commits = reach.Ask(t, f, reach.Scope{Sites: known, Shared: in.shared}, rules)
	}, func(t *inquiry.Task) {
		inquiry.Each(t, trees, func(t *inquiry.Task, site *forest.Site) {
			r.askFiles(t, s, site)
			if in.covers(site) {
				r.askSubmodules(t, s, site, outer)
			}
		})
	})

	var strays []forest.Stray
	statuses := map[*forest.Site]inquiry.Got[parse.Status]{}
	for _, site := range trees {
		strays, statuses[site] = append(strays, s.files[site].Strays...), s.files[site].Status
	}
	f.Admit(t, strays)
	rules := claim.Rules{LockFiles: r.lockFiles, MinIdle: r.minIdle}
	if f.Super != nil {
		rules = claim.Rules{} // they are asked of the site around it
	}
	t.Together(func(t *inquiry.Task) { s.commits.Settle(t, statuses) }, f.Recheck, func(t *inquiry.Task) {
		s.claims = claim.Ask(t, f, slices.DeleteFunc(slices.Clone(f.Sites), outside), rules)
	})
	r.notes = append(r.notes, s.commits.Notes...)
	return s
}

func (r *reading) askFiles(t *inquiry.Task, s *survey, site *forest.Site) {
	if !site.Tree {
		s.files[site] = dirt.Staged(t, s.forest, site)
		return
	}
	rules := dirt.Rules{Disposable: append(dirt.DefaultDisposable(), r.settings.disposable...), Precious: r.settings.precious, Deep: r.deep}
	if r.config != nil {
		rules.ConfigFile = r.configPath
	}
	s.files[site] = dirt.Ask(t, s.forest, site, rules)
}

func (r *reading) askSubmodules(t *inquiry.Task, s *survey, site *forest.Site, outer []string) {
	clones := forest.Submodules(t, site, s.files[site].Submodules)
	if len(clones) == 0 {
		return
	}
	if outer == nil {
		outer = r.directories()
	}
	surveys := make([]*survey, len(clones))
	var asks []func(*inquiry.Task)
	for i, c := range clones {
		asks = append(asks, func(t *inquiry.Task) {
			l := &inquiry.Ledger{Site: site.Found.Site, Submodule: c.Label}
			if !c.Configure(t, l) {
				surveys[i] = &survey{unopened: l.Reasons}
				return
			}
			surveys[i] = r.survey(t, forest.Grow(t, c, s.forest.Layout), scope{covers: everything, shared: true}, outer)
		})
	}
	t.Together(asks...)
	s.submodules[site] = surveys
}

// ledgers returns what each of the four questions found at a site, or nil where one was not asked.
func (s *survey) ledgers(site *forest.Site) [4]*inquiry.Ledger {
	all := [4]*inquiry.Ledger{&site.Found, s.files[site].Ledger}
	if commits := s.commits.Sites[site]; commits != nil {
		all[2] = commits.Ledger
	}
	if claims := s.claims[site]; claims != nil {
		all[3] = claims.Ledger
	}
	return all
}

func (s *survey) witnesses(site *forest.Site) (elsewhere witness.Elsewhere, unclaimed witness.Unclaimed) {
	if commits := s.commits.Sites[site]; commits != nil {
		elsewhere = commits.Elsewhere
	}
	if claims := s.claims[site]; claims != nil {
		unclaimed = claims.Unclaimed
	}
	return elsewhere, unclaimed
}

// verdict judges a site with its submodules, and without the sites nested in it.
func (s *survey) verdict(site *forest.Site, more ...verdict.Reason) verdict.Verdict {
	var reasons []verdict.Reason
	for _, l := range s.ledgers(site) {
		if l != nil {
			reasons = append(reasons, l.Reasons...)
		}
	}
	elsewhere, unclaimed := s.witnesses(site)
	proof := verdict.HoldsNothing(site.NoBytes, elsewhere, unclaimed, s.files[site].NothingStaged)
	if site.Tree {
		proof = verdict.EverythingAsked(s.files[site].Clean, elsewhere, unclaimed)
	}
	return verdict.Fold(verdict.Of(site.Found.Site, proof, append(reasons, more...)...), s.submoduleVerdicts(site)...)
}

func (s *survey) submoduleVerdicts(site *forest.Site) []verdict.Verdict {
	var all []verdict.Verdict
	for _, sub := range s.submodules[site] {
		if sub.forest == nil {
			all = append(all, verdict.Stands(sub.unopened...))
			continue
		}
		for _, inner := range sub.forest.Sites {
			all = append(all, sub.verdict(inner))
		}
	}
	return all
}

// statement adds to a site's proof what the proofs of its submodules rest on and set aside.
func (s *survey) statement(site *forest.Site, proved verdict.Statement) verdict.Statement {
	for _, sub := range s.submodules[site] {
		for _, inner := range sub.forest.Sites {
			proof, _ := sub.verdict(inner).Proof()
			more := sub.statement(inner, proof.Statement())
			proved.Probes = append(proved.Probes, more.Probes...)
			for _, what := range more.RestsOn {
				proved.RestsOn = append(proved.RestsOn, inSubmodule(sub.forest.Label, what))
			}
			for _, what := range more.SetAside {
				proved.SetAside = append(proved.SetAside, inSubmodule(sub.forest.Label, what))
			}
		}
	}
	slices.Sort(proved.Probes)
	proved.Probes = slices.Compact(proved.Probes)
	return proved
}

func inSubmodule(label, what string) string {
	if strings.HasPrefix(what, "in submodule ") {
		return what
	}
	return "in submodule " + label + ", " + what
}

// list adds the holdings and files of the sites that the scope covers, and of their submodules.
func (s *survey) list(result *report.Report, covers func(*forest.Site) bool, then string) {
	if s.forest == nil {
		return
	}
	files := map[*forest.Site]dirt.Result{}
	for _, site := range s.forest.Sites {
		if found, asked := s.files[site]; asked && covers(site) {
			files[site], result.Files = found, append(result.Files, found.Files...)
		}
		// A submodule's come first, since saving its work changes its superproject.
		for _, sub := range s.submodules[site] {
			sub.list(result, everything, holdings.AfterSubmodule(s.forest, s.commits, site, s.files[site], then))
		}
	}
	result.Holdings = append(result.Holdings, holdings.List(s.forest, s.commits, files, then)...)
	root := s.forest.Root.Found
	result.Stores = append(result.Stores, report.Store{
		Site: root.Site, Submodule: root.Submodule, CommonDir: s.forest.Common,
		Remotes: describeRemotes(s), Elsewhere: s.commits.OnRemotes(), RefOnly: holdings.RefOnly(s.commits),
	})
}
