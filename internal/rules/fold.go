package rules

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A node is one path of the report. A stray directory and the registration that
// it fails to join are two sites at one node.
type node struct {
	report.Site
	// findings are behind the Site's reasons.
	findings []finding.Finding

	dir      string
	sites    []*forest.Site
	parent   *node
	children []*node
	judgment judgment
}

// fold returns the nodes in scope, each before those nested in it, with their verdicts.
func (r *reading) fold(s *survey, in scope) []*node {
	var nodes []*node
	var descend func(*node)
	descend = func(n *node) {
		nodes = append(nodes, n)
		for _, child := range n.children {
			descend(child)
		}
		r.foldNode(s, n)
	}
	for _, top := range r.nest(in) {
		descend(top)
	}
	return nodes
}

// nest arranges the sites in scope by path, and returns the outermost nodes.
func (r *reading) nest(in scope) []*node {
	var nodes []*node
	at := map[string]*node{}
	for _, site := range r.forest.Sites {
		if !in.covers(site) {
			continue
		}
		if at[site.Path] == nil {
			at[site.Path] = &node{dir: site.Path}
			nodes = append(nodes, at[site.Path])
		}
		at[site.Path].sites = append(at[site.Path].sites, site)
	}
	slices.SortStableFunc(nodes, func(a, b *node) int { return paths.Compare(a.dir, b.dir) })

	root := at[r.forest.Dir]
	var tops []*node
	for _, n := range nodes {
		if n != root {
			n.parent = parentOf(n, at, root)
		}
		if n.parent == nil {
			tops = append(tops, n)
		} else {
			n.parent.children = append(n.parent.children, n)
		}
	}
	return tops
}

func parentOf(n *node, at map[string]*node, root *node) *node {
	for dir := range paths.Upward(paths.Dir(n.dir)) {
		if at[dir] != nil {
			return at[dir]
		}
	}
	return root // every site folds into the clone, wherever it lies
}

// foldNode judges a node whose children were judged.
func (r *reading) foldNode(s *survey, n *node) {
	first := n.sites[0]
	var held []judgment
	for _, site := range n.sites[1:] {
		held = append(held, s.judgment(site))
	}
	for _, child := range n.children {
		held = append(held, child.judgment)
	}
	n.Site = describeSite(n.sites...)
	if n.parent != nil {
		n.Parent = n.parent.sites[0].Found.Site
	}
	r.judge(n, s.judgment(first, r.everywhereAt(first.Found.Site)...).with(held))
	if n.Proof != nil {
		s.addSubmoduleProofs(first, n.Proof)
	}
	if r.Explain {
		n.Answers = r.answers(s, n.sites)
	}
}

// judge writes a verdict into a node. A waiver changes the outcome, never the verdict.
func (r *reading) judge(n *node, j judgment) {
	n.judgment = j
	n.findings = r.waive(j.findings)
	n.Reasons = finding.Reasons(n.findings)
	n.Verdict = report.Stands
	if proof, ok := j.verdict.Proof(); ok {
		n.Verdict = report.Collectable
		n.Proof = new(proof.Statement())
	}
	n.Outcome = r.outcome(n.findings)
	n.WouldLose = summarize(n.Site, verdict.Holds)
	n.CouldNotTell = summarize(n.Site, verdict.CouldNotProve)
}
