package forest

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/verdict"
)

// LitterNames returns the names of the files that file managers leave behind. Such a file contains
// no work.
func LitterNames() []string { return []string{".DS_Store", "Thumbs.db"} }

// gitsOwn matches the names that git, common tools such as git-lfs, or the gate itself put in a git
// directory.
var gitsOwn = lazy.Regexp(`^(` + strings.Join([]string{
	`objects|refs|reftable|logs|hooks|info|branches|remotes|worktrees|modules|common|rr-cache|lost-found`,
	`sequencer|rebase-merge|rebase-apply|fsmonitor--daemon(\.ipc)?`,
	`(config|config\.worktree|description|index|packed-refs|shallow|gc\.log|gc\.pid|HEAD)(\.lock|\.new)?|sharedindex\.[0-9a-f]+`,
	`[A-Z_]+_HEAD|[A-Z_]+MSG|(MERGE|BISECT|NOTES_MERGE)_[A-Z_]+|AUTO_MERGE|EDIT_DESCRIPTION`,
	`git-daemon-export-ok|cloneurl|gitk\.cache|lfs|annex|svn|filter-repo|converge-gate`,
}, "|") + `)$`)

// bareStrays returns the entries in and beside a bare repository that are not git's own. They are
// in no working tree, so git status would never show them:
//
//	project/
//	├── .bare/          the bare repository
//	│   └── todo.txt    a stray
//	├── .git            a gitfile that leads to .bare
//	├── main/           a worktree, which Admit skips since it is a site already
//	└── notes.txt       a stray
//
// The entries beside the repository count only if it is the git directory of a project, as here.
func (f *Forest) bareStrays(t *inquiry.Task) []Stray {
	strays := straysAmong(f.Common, f.Root.Admin.Listing.Value, gitsOwn().MatchString)
	if project := paths.Dir(f.Common); f.isGitDirOfProject(t, project) {
		l := &f.Root.Found
		beside := inquiry.Get(t, l, l.About(probe.Entries, project), parse.Entries).Value
		// A gitfile or symlink named .git only leads to a repository. A directory of that name
		// could be another repository.
		isGits := func(name string) bool {
			return name == path.Base(f.Common) || name == ".git" && beside[name].Kind != listing.Dir
		}
		strays = append(strays, straysAmong(project, beside, isGits)...)
	}
	return strays
}

// straysAmong returns a stray for each entry of dir that is not git's own and could contain work.
func straysAmong(dir string, entries map[string]parse.Entry, isGits func(name string) bool) []Stray {
	var strays []Stray
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		kind := entries[name].Kind
		hasNoWork := kind == listing.Pipe || kind == listing.Special || kind == listing.File && slices.Contains(LitterNames(), name)
		if name != "." && !isGits(name) && !hasNoWork {
			strays = append(strays, Stray{Path: paths.From(dir, name), LitterNames: LitterNames(), NearBare: true})
		}
	}
	return strays
}

// isGitDirOfProject reports whether the bare repository serves the directory dir around it. It does
// if it is named .git or .bare, or if the gitfile in dir leads to it. /srv/git/app.git does not
// serve /srv/git.
func (f *Forest) isGitDirOfProject(t *inquiry.Task, dir string) bool {
	if name := path.Base(f.Common); name == ".git" || name == ".bare" {
		return true
	}
	l := &f.Root.Found
	gitfile := parse.ReadGitfile(l.Read(t, paths.From(dir, ".git")).Value.Text)
	return gitfile.Target != "" && l.Resolve(t, paths.From(dir, gitfile.Target)).Value.Text == f.Common
}

// checkBareIndex adds a reason if a bare repository has entries in its index. That happens when it
// is used with "git --work-tree=DIR", as is common for dotfiles. The index is then the only sign
// that it has files somewhere.
func (f *Forest) checkBareIndex(t *inquiry.Task) {
	l := &f.Root.Found
	if !f.Root.Admin.Has("index") {
		return
	}
	got := inquiry.Get(t, l, f.IndexQuestion(l, f.Root.Admin), parse.ReadIndex)
	if got.OK && (got.Value.AskGit || len(got.Value.Entries) > 0) {
		l.Add(verdict.Reason{
			Code: verdict.OutOfSight, Summary: "its files were not found",
			Message: "this bare repository has files in its index, so it has a working tree somewhere, but it does not record where",
			Hint:    "look with git --work-tree=DIR status, and pass --allow out-of-sight if that shows nothing",
		}, got.Answer)
	}
}

// IndexQuestion returns the question that reads a summary of a working tree's index without running
// git.
func (f *Forest) IndexQuestion(l *inquiry.Ledger, a *Admin) probe.Question {
	return l.About(probe.Index, a.Dir+"/index", f.Config.Value.All("extensions", "", "objectformat")...)
}
