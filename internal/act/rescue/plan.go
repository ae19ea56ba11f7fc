package rescue

import (
	"cmp"
	"slices"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// plan returns the repositories that have something to save, the clone first.
func (x *run) plan() []*repository {
	var all []*repository
	byDir := map[string]*repository{}
	for _, store := range x.stores {
		repo := &repository{run: x, store: store, site: store.Site, tips: slices.Clone(store.RefOnly)}
		all, byDir[store.CommonDir] = append(all, repo), repo
	}
	trees := map[string]*tree{}
	// find lists the work as not saved if the report does not say whose it is.
	find := func(gitDir, site, submodule string) *repository {
		repo := cmp.Or(byDir[gitDir], byDir[paths.Dir(paths.Dir(gitDir))]) // or a directory under worktrees/
		if repo == nil {
			x.result.NotSaved = append(x.result.NotSaved, Omission{Site: site, Submodule: submodule, Message: "its repository is not in the report"})
		}
		return repo
	}
	addFiles := func(f report.Files) {
		if t := trees[f.GitDir]; t != nil {
			t.paths = append(t.paths, f.Paths...)
		} else if repo := find(f.GitDir, f.Site, f.Submodule); repo != nil {
			t = &tree{repo: repo, site: f.Site, dir: f.Directory, gitDir: f.GitDir, head: f.Head, paths: slices.Clone(f.Paths)}
			trees[f.GitDir], repo.trees = t, append(repo.trees, t)
		}
	}
	for _, f := range x.report.Files {
		if f.Code != verdict.Ignored || f.Tag == verdict.Precious {
			addFiles(f)
		}
	}
	for _, h := range x.holdings {
		switch {
		case h.Kind == report.WorktreeHolding:
			if h.AtRisk() { // an index whose directory is gone has no Files
				addFiles(report.Files{Site: h.Site, Submodule: h.Submodule, Directory: h.Directory, GitDir: h.GitDir, Head: h.Commit})
			}
		case h.Disposition != report.Integrated && h.Disposition != report.Published:
			if repo := find(h.GitDir, h.Site, h.Submodule); repo != nil {
				repo.tips = append(repo.tips, h)
			}
		}
	}
	// A tree comes back whole, so what a checkpoint has of it goes along.
	for gitDir, t := range trees {
		t.paths = append(t.paths, t.repo.store.Checkpointed[gitDir]...)
	}
	all = slices.DeleteFunc(all, func(repo *repository) bool { return len(repo.tips)+len(repo.trees) == 0 })
	slices.SortStableFunc(all, func(a, b *repository) int { return cmp.Compare(a.store.Submodule, b.store.Submodule) })
	return all
}

// listOmissions lists the reasons that no bundle answers. A code that this
// version does not know is one of them.
func (x *run) listOmissions() {
	for _, reason := range x.report.Reasons() {
		o := Omission{Site: reason.Site, Submodule: reason.Submodule, Code: reason.Code, Message: reason.Message}
		switch reason.Code {
		case verdict.Uncommitted, verdict.Filtered, verdict.Unpushed, verdict.Squashed, verdict.Stash, verdict.RefOnly:
			if reason.Tag != verdict.Trash {
				continue // saved, or listed when saving fails
			}
		case verdict.Locked, verdict.InUse:
			continue // a claim holds no work
		case verdict.Ignored:
			if reason.Tag != verdict.Precious {
				x.result.LeftOut = append(x.result.LeftOut, o)
			}
			continue
		case verdict.InProgress:
			o.Message += "; its files and commits are saved, but not the steps that remain"
		}
		if reason.Waived {
			x.result.LeftOut = append(x.result.LeftOut, o)
		} else {
			x.result.NotSaved = append(x.result.NotSaved, o)
		}
	}
}
