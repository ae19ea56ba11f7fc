package rescue

// This file has what a recursive rescue takes beyond the work at risk.

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// wholeTrees returns every working tree, clean or not, and the ignored files that are not disposable.
// It leaves each HEAD to completeTrees, since the report lacks that of a submodule.
func (x *checkout) wholeTrees() []report.Files {
	var all []report.Files
	for _, s := range x.found.Report.Sites {
		if s.Kind == report.WorktreeSite && s.Directory != nil && s.AdminDir != nil {
			all = append(all, report.Files{Site: s.Path, Directory: *s.Directory, GitDir: *s.AdminDir})
		}
	}
	for _, s := range x.found.Stores {
		if s.WorkTree != "" {
			all = append(all, report.Files{Site: s.Site, Submodule: s.Submodule, Directory: s.WorkTree, GitDir: s.CommonDir})
		}
	}
	// The report sums up the ignored files of a directory as "out/". Only the findings name each one.
	under := map[[3]string][]string{}
	for _, f := range x.found.Findings {
		for _, item := range f.All {
			key := [3]string{f.Site, f.Submodule, item.Name}
			under[key] = append(under[key], item.Under...)
		}
	}
	for _, f := range x.found.Report.Files {
		if f.Code != verdict.Ignored {
			continue
		}
		var files []string
		for _, name := range f.Paths {
			if listed := under[[3]string{f.Site, f.Submodule, name}]; len(listed) > 0 {
				files = append(files, listed...)
			} else if !isDir(f.Directory + "/" + name) { // a mount point, whose files are listed by themselves
				files = append(files, name)
			}
		}
		f.Paths = files
		all = append(all, f)
	}
	return all
}

// completeTrees finds each working tree's HEAD, and adds the ignored files that check passes over
// although no build makes them: symlinks, and a worktree's copy of a file of the main working tree.
func (repo *repository) completeTrees(ctx context.Context) {
	var inMain []string
	for _, t := range repo.trees {
		if t.gitDir == repo.store.CommonDir {
			inMain = slices.Clone(t.paths)
		}
	}
	repo.trees = slices.DeleteFunc(repo.trees, func(t *tree) bool {
		if t.dir == "" {
			return false
		}
		status, err := t.status(ctx)
		if err != nil {
			repo.notSaved(t.site, "its files could not be read: "+err.Error())
			return len(t.paths) == 0
		}
		if parse.IsID(status.Head) {
			t.head = status.Head
		}
		ignored := map[string]bool{}
		for _, rel := range status.Ignored {
			ignored[strings.TrimSuffix(rel, "/")] = true
			if info, err := t.lstat(rel); err == nil && info.Mode()&fs.ModeSymlink != 0 {
				t.paths = append(t.paths, rel)
			}
		}
		for _, rel := range inMain {
			if info, err := t.lstat(rel); err == nil && info.Mode().IsRegular() && underAny(ignored, rel) {
				t.paths = append(t.paths, rel)
			}
		}
		return false
	})
}

// addSafeRefs adds the branches and tags that are not at risk, and the tracking refs that a fetch
// would not bring back, such as that of a branch which the remote has deleted.
func (repo *repository) addSafeRefs() {
	have, isBranchTip, elsewhere := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, r := range repo.refs {
		have[r.original] = true
		isBranchTip[r.Object] = isBranchTip[r.Object] || r.Kind == Branch
	}
	for _, id := range repo.store.Elsewhere {
		elsewhere[id] = true
	}
	for _, name := range slices.Sorted(maps.Keys(repo.checkoutRefs)) {
		own := repo.checkoutRefs[name]
		r := ref{Ref: Ref{Object: own.ID, Kind: OtherRef, Name: words.Name(name), Site: repo.site}, original: name}
		branch, isBranch := strings.CutPrefix(name, "refs/heads/")
		switch {
		case have[name], own.Target != "":
		case isBranch:
			r.Kind, r.Name = Branch, finding.BranchName(name)
			repo.addRef(r, branch)
		case strings.HasPrefix(name, "refs/tags/"), strings.HasPrefix(name, "refs/remotes/") && !elsewhere[own.ID]:
			// A branch that its remote has deleted must not come back as a tracking ref, which would look pushed.
			r.fetched = !slices.ContainsFunc(repo.store.Remotes, func(m finding.Remote) bool {
				return m.Distrust == "" && strings.HasPrefix(name, "refs/remotes/"+m.Name+"/")
			})
			if r.fetched || !isBranchTip[own.ID] {
				repo.addRef(r, strings.TrimPrefix(name, "refs/"))
			}
		case strings.HasPrefix(name, "refs/notes/"):
			repo.addRef(r, strings.TrimPrefix(name, "refs/"))
		}
	}
}

func isDir(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir() && !strings.HasSuffix(name, "/")
}

func underAny(dirs map[string]bool, rel string) bool {
	return slices.ContainsFunc(slices.Collect(paths.Upward(rel)), func(dir string) bool { return dirs[dir] })
}
