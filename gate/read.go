package gate

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/forest"
	"github.com/converge-gate/converge-gate/internal/holdings"
	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// read asks the remaining questions, folds their answers and applies the waivers.
func (r *reading) read(t *inquiry.Task) report.Report {
	c := r.checkout()
	result := report.Report{
		Schema: report.Schema, Command: r.command, Sites: []report.Site{}, Holdings: []report.Holding{},
		Repository: report.Repository{
			Path: string(c.Path), Head: c.Head, Branch: c.Branch, GitVersion: r.git.Version,
			CommonDir: r.clone.Common, Config: r.config,
		},
	}
	if r.forest == nil {
		result.Sites = r.unopened()
	} else {
		in := r.scope()
		s := r.survey(t, r.forest, in, nil)
		r.addUnknownTargets()
		nodes := r.fold(s, in)
		if r.size {
			result.Space = r.measure(t, s, nodes)
		}
		for _, n := range nodes {
			result.Sites = append(result.Sites, n.Site)
		}
		result.Sites = append(r.blindSpots(s, in), result.Sites...)
		s.list(&result, in.covers, "")
		describeRepository(&result.Repository, s)
	}
	reasons := result.Reasons()
	result.Outcome, result.Notes = r.outcome(reasons), r.notes
	markWaived(result.Holdings, reasons)
	holdings.Sort(result.Holdings)
	if t.Interrupted() {
		result.Outcome = report.Unknown
		withholdPass(&result, "the reading was interrupted, so its findings are incomplete")
	}
	return result
}

func (r *reading) scope() scope {
	f := r.forest
	switch {
	case r.command == report.WorktreeCommand:
		here := r.here()
		return scope{covers: func(s *forest.Site) bool {
			// A repository that was made inside the tree is its work. What lies in a place is another's.
			rel, inside := paths.Rel(here.Path, s.Path)
			_, inPlace := f.FromPlace("/" + rel)
			return s == here || inside && s.Admin == nil && !inPlace && f.Holder(paths.Dir(s.Path)) == here
		}}
	case r.command != report.RemovableCommand:
		return scope{covers: everything, shared: true}
	case len(r.named) == 0:
		return scope{covers: func(s *forest.Site) bool { return s != f.Root && !s.Vendored }, searched: []*forest.Site{f.Root}}
	}
	in, named := scope{}, map[string]bool{}
	for i := range r.named {
		n := &r.named[i]
		for _, s := range f.Known() {
			if !n.exists && s.Admin.Recorded == n.path {
				n.path = s.Path // git worktree list gives a container's path
			}
		}
		if named[n.path] = true; n.path == f.Dir {
			in.shared = true
		}
		for dir := range paths.Upward(n.path) {
			if s := f.At(dir); s != nil && s.Tree {
				in.searched = append(in.searched, s)
				break
			}
		}
	}
	in.covers = func(s *forest.Site) bool {
		if s == f.Root || in.shared {
			return in.shared
		}
		for dir := range paths.Upward(s.Path) {
			if named[dir] {
				return true
			}
		}
		return false
	}
	return in
}

// addUnknownTargets gives each named path that turned out to be no site a verdict all the same.
func (r *reading) addUnknownTargets() {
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

// everywhereAt returns the reasons that bear on every site, as this one's.
func (r *reading) everywhereAt(site string) []verdict.Reason {
	l := inquiry.Ledger{Site: site}
	l.Adopt(&inquiry.Ledger{Reasons: r.everywhere.Reasons})
	return l.Reasons
}

// unopened makes everything that was asked about stand, for the reasons that the repository could not be read.
func (r *reading) unopened() []report.Site {
	var sites []report.Site
	asked := r.named
	if len(asked) == 0 {
		asked = []target{{path: string(r.checkout().Path)}}
	}
	for _, n := range asked {
		name := n.path
		if rel, ok := paths.Rel(string(r.checkout().Path), n.path); ok {
			name = rel
		}
		site := report.Site{Path: words.Name(name), Kind: report.UnaccountedSite}
		if n.exists || n.path == r.clone.Dir {
			setDirectory(&site, n.path)
		}
		if !slices.ContainsFunc(sites, func(s report.Site) bool { return s.Path == site.Path }) {
			r.judge(&site, verdict.Of(site.Path, verdict.Proof{}, r.everywhereAt(site.Path)...))
			sites = append(sites, site)
		}
	}
	return sites
}

// blindSpots reports the clone, although it is out of scope, if a failure there may have hidden a site that is not.
func (r *reading) blindSpots(s *survey, in scope) []report.Site {
	root := r.forest.Root
	if in.covers(root) || r.command != report.RemovableCommand {
		return nil
	}
	reasons := root.Found.Reasons
	if len(r.named) == 0 {
		reasons = slices.Concat(reasons, r.everywhere.Reasons)
		if files := s.files[root].Ledger; files != nil {
			reasons = append(reasons, files.Reasons...)
		}
	}
	reasons = slices.DeleteFunc(slices.Clone(reasons), func(reason verdict.Reason) bool { return reason.Code.Waivable() })
	if len(reasons) == 0 {
		return nil
	}
	site := describeSite(root)
	r.judge(&site, verdict.Stands(reasons...))
	return []report.Site{site}
}
