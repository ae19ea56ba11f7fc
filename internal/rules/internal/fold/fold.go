// Package fold gives each worktree a verdict that also covers the worktrees nested in it.
//
// Deleting a directory deletes everything inside it, so a finding counts against
// every worktree around the one that has it:
//
//	app                          at risk, because of draft.txt
//	├── .worktrees/docs          safe
//	└── .worktrees/login         at risk, because of draft.txt
//	    └── .worktrees/try       at risk: it has the untracked file draft.txt
//
// The waivers then turn each verdict into an outcome. With --allow uncommitted,
// every outcome above is a pass, and every verdict stays as it is.
package fold

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/rules/internal/survey"
	"github.com/converge-gate/converge-gate/internal/rules/internal/waiver"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A Node is one path of the report.
type Node struct {
	report.Site
	// Findings are the Site's reasons in full, with the waivers applied.
	Findings []finding.Finding

	// Dir is the raw, absolute path.
	Dir string
	// Sites usually has one element. It has two when the directory at this path is not the
	// worktree that git registered there: one for the directory, and one for the registration.
	Sites []*forest.Site
	// Outer is the node around this one, or nil. Inner are the nodes directly inside it.
	Outer *Node
	Inner []*Node

	judgment survey.Judgment
}

// A Folder makes the nodes of one report.
type Folder struct {
	Command report.Command
	Waivers *waiver.Set
	// Everywhere are the findings that count against every site, such as an unreadable config file.
	Everywhere []finding.Finding
	// Explain adds the answers to the four questions to each node.
	Explain bool
}

// Fold returns a judged node for each path that is covered. A node comes before those nested in it.
func (f Folder) Fold(s *survey.Result, covers func(*forest.Site) bool) []*Node {
	var nodes []*Node
	var descend func(*Node)
	descend = func(n *Node) {
		nodes = append(nodes, n)
		for _, inner := range n.Inner {
			descend(inner)
		}
		f.foldNode(s, n)
	}
	for _, top := range nest(s.Forest, covers) {
		descend(top)
	}
	return nodes
}

// nest arranges the covered sites by path, and returns the outermost nodes.
func nest(f *forest.Forest, covers func(*forest.Site) bool) []*Node {
	var nodes []*Node
	at := map[string]*Node{}
	for _, site := range f.Sites {
		if !covers(site) {
			continue
		}
		if at[site.Path] == nil {
			at[site.Path] = &Node{Dir: site.Path}
			nodes = append(nodes, at[site.Path])
		}
		at[site.Path].Sites = append(at[site.Path].Sites, site)
	}
	slices.SortStableFunc(nodes, func(a, b *Node) int { return paths.Compare(a.Dir, b.Dir) })

	root := at[f.Dir]
	var tops []*Node
	for _, n := range nodes {
		if n != root {
			n.Outer = outerOf(n, at, root)
		}
		if n.Outer == nil {
			tops = append(tops, n)
		} else {
			n.Outer.Inner = append(n.Outer.Inner, n)
		}
	}
	return tops
}

func outerOf(n *Node, at map[string]*Node, root *Node) *Node {
	for dir := range paths.Upward(paths.Dir(n.Dir)) {
		if at[dir] != nil {
			return at[dir]
		}
	}
	return root // A worktree outside the clone's directory still keeps its commits and index in the clone.
}

// foldNode judges a node. The nodes inside it must have been judged already.
func (f Folder) foldNode(s *survey.Result, n *Node) {
	first := n.Sites[0]
	var others []survey.Judgment
	for _, site := range n.Sites[1:] {
		others = append(others, s.Judge(site))
	}
	for _, inner := range n.Inner {
		others = append(others, inner.judgment)
	}
	n.Site = Describe(n.Sites...)
	if n.Outer != nil {
		n.Parent = n.Outer.Sites[0].Found.Site
	}
	f.record(n, s.Judge(first, f.EverywhereAt(first.Found.Site)...).With(others))
	if n.Proof != nil {
		s.AddSubmoduleProofs(first, n.Proof)
	}
	if f.Explain {
		n.Answers = s.Explain(n.Sites, f.Waivers)
	}
}

// Unproved returns the node for a site that was not surveyed. It has these findings, and no proof.
func (f Folder) Unproved(site report.Site, findings []finding.Finding) *Node {
	n := &Node{Site: site}
	f.record(n, survey.Unproved(site.Path, findings))
	return n
}

// EverywhereAt returns a copy of the findings that count against every site, labelled with one site's name.
func (f Folder) EverywhereAt(site string) []finding.Finding {
	l := inquiry.Ledger{Site: site}
	l.Adopt(&inquiry.Ledger{Reasons: f.Everywhere})
	return l.Reasons
}

// record writes a verdict and its outcome into a node. A waiver changes the outcome, never the verdict.
func (f Folder) record(n *Node, j survey.Judgment) {
	n.judgment = j
	n.Findings = f.Waivers.Apply(j.Findings)
	n.Reasons = finding.Reasons(n.Findings)
	n.Verdict = report.Stands
	if proof, ok := j.Verdict.Proof(); ok {
		n.Verdict = report.Collectable
		n.Proof = new(proof.Statement())
	}
	n.Outcome = f.Outcome(n.Findings)
	Summarize(&n.Site)
}

// Outcome says what the findings that are not waived come to. Work that is known to be at risk
// outranks a doubt: an unpushed commit and an unreadable directory give "keep", not "unknown".
func (f Folder) Outcome(findings []finding.Finding) report.Outcome {
	outcome, atRisk := report.Converged, report.Unconverged
	if f.Command == report.RemovableCommand {
		outcome, atRisk = report.Removable, report.Keep
	}
	for _, found := range findings {
		switch {
		case found.Waived:
		case found.Kind == verdict.Holds:
			return atRisk
		default:
			outcome = report.Unknown
		}
	}
	return outcome
}
