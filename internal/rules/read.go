package rules

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/plan"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// read asks the remaining questions, folds their answers and applies the waivers.
func (r *reading) read(t *inquiry.Task) Result {
	c := r.checkout()
	result := Result{Report: report.Report{
		Schema: report.Schema, Command: r.Command, Sites: []report.Site{}, Holdings: []report.Holding{},
		Repository: report.Repository{
			Path: c.Path, Head: c.Head, Branch: c.Branch, GitVersion: c.GitVersion, CommonDir: r.clone.Common, Config: c.Config,
		},
	}}
	if r.forest == nil {
		result.add(r.unopened())
		if r.Purpose.Clean {
			result.Plan = plan.New(messages(r.everywhere.Reasons)...)
		}
	} else {
		r.readForest(t, &result)
	}
	result.Report.Outcome = r.outcome(result.Findings)
	result.Report.Notes = r.notes
	r.describeWaivers(&result)
	result.finishLists()
	if t.Interrupted() {
		result.Report.Outcome = report.Unknown
		result.WithholdPass("the reading was interrupted, so its findings are incomplete")
	}
	return result
}

func (r *reading) readForest(t *inquiry.Task, result *Result) {
	asked := r.scope()
	in := r.scopeForPurpose(asked)
	s := r.survey(t, r.forest, in, nil)
	r.noteUnusedDisposables(s)
	var entries []*trashEntry
	if in.shared {
		entries = r.countTrash(t, s)
	}
	r.countInnerTrash(t, s)
	r.addUnknownPaths()
	r.prepareWaivers(t, s)
	nodes := r.fold(s, in)
	if r.Size {
		result.Report.Space = r.measure(t, s, nodes)
	}
	result.add(r.blindSpots(s, in))
	result.add(nodes)
	r.list(t, s, result, in)
	describeRepository(&result.Report.Repository, s)
	switch {
	case r.Purpose.Clean:
		result.Plan = r.planClean(t, s, asked, entries)
	case r.Purpose.Trash:
		result.Trash = r.appraise(t, s, entries)
	}
}

func (r *Result) add(nodes []*node) {
	for _, n := range nodes {
		r.Report.Sites = append(r.Report.Sites, n.Site)
		for _, f := range n.findings {
			if f.Site == n.Path {
				r.Findings = append(r.Findings, f)
			}
		}
	}
}

// addUnknownPaths gives each named path that turned out to be no site a verdict all the same.
func (r *reading) addUnknownPaths() {
	sites := map[string]bool{}
	for _, s := range r.forest.Sites {
		sites[s.Path] = true
	}
	for _, n := range r.named {
		if !sites[n.path] {
			sites[n.path] = true
			r.forest.Absent(n.path, n.exists, n.from)
		}
	}
}

// everywhereAt returns the findings that bear on every site, as this one's.
func (r *reading) everywhereAt(site string) []finding.Finding {
	l := inquiry.Ledger{Site: site}
	l.Adopt(&inquiry.Ledger{Reasons: r.everywhere.Reasons})
	return l.Reasons
}

// unopened makes everything that was asked about stand, for the reasons that the repository could not be read.
func (r *reading) unopened() []*node {
	top := r.checkout().Path
	asked := r.named
	if len(asked) == 0 {
		asked = []namedPath{{path: top}}
	}
	var nodes []*node
	for _, named := range asked {
		name := named.path
		if rel, ok := paths.Rel(top, named.path); ok {
			name = rel
		}
		n := &node{Site: report.Site{Path: words.Name(name), Kind: report.UnaccountedSite}}
		if slices.ContainsFunc(nodes, func(other *node) bool { return other.Path == n.Path }) {
			continue
		}
		if named.exists || named.path == r.clone.Dir {
			setDirectory(&n.Site, named.path)
		}
		r.judge(n, judgmentOf(n.Path, verdict.Proof{}, r.everywhereAt(n.Path)))
		nodes = append(nodes, n)
	}
	return nodes
}

// blindSpots reports the clone, although it is out of scope, if a failure there may have hidden a site that is not.
func (r *reading) blindSpots(s *survey, in scope) []*node {
	root := r.forest.Root
	if in.covers(root) || r.Command != report.RemovableCommand {
		return nil
	}
	failures := slices.Clone(root.Found.Reasons)
	if len(r.named) == 0 {
		failures = append(failures, r.everywhere.Reasons...)
		if files := s.files[root].Ledger; files != nil {
			failures = append(failures, files.Reasons...)
		}
	}
	failures = slices.DeleteFunc(failures, func(f finding.Finding) bool { return f.Code.Waivable() })
	if len(failures) == 0 {
		return nil
	}
	n := &node{Site: describeSite(root)}
	r.judge(n, judgmentOf(n.Path, verdict.Proof{}, failures))
	return []*node{n}
}
