package gate

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/forest"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A node is one path of the report. A stray directory and the registration that
// it fails to join are two sites at one node.
type node struct {
	report.Site
	path     string
	sites    []*forest.Site
	parent   *node
	children []*node
	verdict  verdict.Verdict
}

// fold returns the nodes in scope, each before those nested in it, with their verdicts.
func (r *reading) fold(s *survey, in scope) []*node {
	var nodes []*node
	at := map[string]*node{}
	for _, site := range r.forest.Sites {
		if !in.covers(site) {
			continue
		}
		if at[site.Path] == nil {
			at[site.Path] = &node{path: site.Path}
			nodes = append(nodes, at[site.Path])
		}
		at[site.Path].sites = append(at[site.Path].sites, site)
	}
	root := at[r.forest.Dir]
	slices.SortStableFunc(nodes, func(a, b *node) int { return paths.Compare(a.path, b.path) })
	var tops []*node
	for _, n := range nodes {
		for dir := range paths.Upward(paths.Dir(n.path)) {
			if n.parent == nil && n != root {
				n.parent = at[dir]
			}
		}
		if n.parent == nil && n != root {
			n.parent = root // every site folds into the clone, wherever it lies
		}
		if n.parent == nil {
			tops = append(tops, n)
		} else {
			n.parent.children = append(n.parent.children, n)
		}
	}
	nodes = nodes[:0]
	var descend func(*node)
	descend = func(n *node) {
		nodes = append(nodes, n)
		for _, child := range n.children {
			descend(child)
		}
		r.foldNode(s, n)
	}
	for _, top := range tops {
		descend(top)
	}
	return nodes
}

func (r *reading) foldNode(s *survey, n *node) {
	first := n.sites[0]
	var others []verdict.Verdict
	for _, site := range n.sites[1:] {
		others = append(others, s.verdict(site))
	}
	for _, child := range n.children {
		others = append(others, child.verdict)
	}
	n.verdict = verdict.Fold(s.verdict(first, r.everywhereAt(first.Found.Site)...), others...)

	n.Site = describeSite(n.sites...)
	if n.parent != nil {
		n.Parent = n.parent.sites[0].Found.Site
	}
	if r.judge(&n.Site, n.verdict); n.Proof != nil {
		*n.Proof = s.statement(first, *n.Proof)
	}
	if r.explain {
		n.Answers = r.answers(s, n.sites)
	}
}
