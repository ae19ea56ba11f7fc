package rules

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
)

// gitsMarks are the files of a registration that only making it, a commit or a checkout writes.
var gitsMarks = []string{"HEAD", "gitdir", "COMMIT_EDITMSG", "ORIG_HEAD"}

// measureCandidates gives each site that may lose something its sizes, and keeps those that are not idle.
func (c *cleaner) measureCandidates(t *inquiry.Task) {
	inquiry.Each(t, c.candidates, func(t *inquiry.Task, w *candidate) {
		if w.goes() || len(w.artifacts) > 0 {
			c.measureCandidate(t, w)
		}
	})
}

// measureCandidate names the parts of a site that have a fate of their own. Each
// file counts toward the innermost part that holds it.
func (c *cleaner) measureCandidate(t *inquiry.Task, w *candidate) {
	site := w.site
	parts := []string{site.Admin.Dir}
	toTrash, foreign := map[string]bool{site.Admin.Dir: true}, map[string]bool{}
	if site.Tree {
		parts = append(parts, site.Path)
	}
	for _, rel := range w.kept {
		parts = append(parts, paths.From(site.Path, rel))
		toTrash[paths.From(site.Path, rel)] = true
	}
	for _, a := range w.artifacts {
		parts = append(parts, a.Dir)
		for _, rel := range a.Keep {
			parts = append(parts, paths.From(a.Dir, rel))
		}
	}
	for _, other := range c.candidates {
		if site.Tree && other.site.Tree && other != w && paths.Within(site.Path, other.site.Path) {
			parts = append(parts, other.site.Path)
			foreign[other.site.Path] = true
		}
	}
	slices.Sort(parts)
	parts = slices.Compact(parts)

	l := site.Ledger()
	q := l.About(probe.Measure, "")
	q.Input = string(probe.ListOf(parts...))
	sizes := inquiry.Get(t, l, q, parse.Measure(len(parts)))
	if !sizes.OK {
		w.keepAll(l.Reasons[0].Message)
		return
	}
	bytes := map[string]int64{}
	for _, share := range sizes.Value.Shares {
		// A file with several links counts for a part that stays, if it is in one.
		i := max(0, slices.IndexFunc(share.Dirs, func(i int) bool { return toTrash[parts[i]] || foreign[parts[i]] }))
		bytes[parts[share.Dirs[i]]] += share.Bytes
	}
	touched := c.moved[site.Admin.Ref("HEAD")]
	for _, name := range gitsMarks {
		touched = max(touched, site.Admin.Listing.Value[name].Time)
	}
	for i, part := range parts {
		switch {
		case foreign[part]:
			continue
		case toTrash[part]:
			w.ToTrash += bytes[part]
		default:
			w.Frees += bytes[part]
		}
		if cause, denied := sizes.Value.Denied[i]; denied {
			w.keepAll("could not read: " + words.Line(cause))
		}
		if part != site.Admin.Dir {
			touched = max(touched, sizes.Value.Newest[i])
		}
	}
	for i, a := range w.artifacts {
		w.artifacts[i].Frees = bytes[a.Dir]
	}
	if why := c.notIdle(touched); why != "" && site.Tree {
		w.keepAll(why)
	}
}

// keepAll keeps a site with its disposable directories.
func (c *candidate) keepAll(why string) {
	c.keep(why)
	c.artifacts = nil
}
