package rules

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/fold"
	"github.com/converge-gate/converge-gate/internal/rules/internal/survey"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// This file keeps the report from being silent about what could not be read. A report
// with no site in it would pass, so each such path gets a verdict that says why.

// addUnknownPaths makes a site of each named path that turned out to be none, such as a misspelled one.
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

// unopenedSites returns a node for each path that was asked about, when the repository
// at top could not be opened. Each node has the reasons for that failure.
func (r *reading) unopenedSites(folder fold.Folder, top string) []*fold.Node {
	asked := r.named
	if len(asked) == 0 {
		asked = []namedPath{{path: top}}
	}
	var nodes []*fold.Node
	for _, named := range asked {
		name := named.path
		if rel, ok := paths.Rel(top, named.path); ok {
			name = rel
		}
		site := report.Site{Path: words.Name(name), Kind: report.UnaccountedSite}
		if slices.ContainsFunc(nodes, func(other *fold.Node) bool { return other.Path == site.Path }) {
			continue
		}
		if named.exists || named.path == r.clone.Dir {
			fold.SetDirectory(&site, named.path)
		}
		nodes = append(nodes, folder.Unproved(site, folder.EverywhereAt(site.Path)))
	}
	return nodes
}

// blindSpots returns a node for the clone, although the clone is out of scope, if a failure there may have hidden
// a worktree that is in scope. For example, removable must not pass when .git/worktrees cannot be listed.
func (r *reading) blindSpots(folder fold.Folder, s *survey.Result, in survey.Scope) []*fold.Node {
	root := r.forest.Root
	if in.Covers(root) || r.Command != report.RemovableCommand {
		return nil
	}
	failures := slices.Clone(root.Found.Reasons)
	if len(r.named) == 0 {
		failures = append(failures, r.everywhere.Reasons...)
		if files := s.Files[root].Ledger; files != nil {
			failures = append(failures, files.Reasons...)
		}
	}
	failures = slices.DeleteFunc(failures, func(f finding.Finding) bool { return f.Code.Waivable() })
	if len(failures) == 0 {
		return nil
	}
	return []*fold.Node{folder.Unproved(fold.Describe(root), failures)}
}
