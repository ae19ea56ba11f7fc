package forest

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/verdict"
)

// Litter is what file managers leave behind.
func Litter() []string { return []string{".DS_Store", "Thumbs.db"} }

// gitsOwn matches the entries of a git directory that git, its usual companions or the gate itself put there.
var gitsOwn = regexp.MustCompile(`^(` + strings.Join([]string{
	`objects|refs|reftable|logs|hooks|info|branches|remotes|worktrees|modules|common|rr-cache|lost-found`,
	`sequencer|rebase-merge|rebase-apply|fsmonitor--daemon(\.ipc)?`,
	`(config|config\.worktree|description|index|packed-refs|shallow|gc\.log|gc\.pid|HEAD)(\.lock|\.new)?|sharedindex\.[0-9a-f]+`,
	`[A-Z_]+_HEAD|[A-Z_]+MSG|(MERGE|BISECT|NOTES_MERGE)_[A-Z_]+|AUTO_MERGE|EDIT_DESCRIPTION`,
	`git-daemon-export-ok|cloneurl|gitk\.cache|lfs|annex|svn|filter-repo|converge-gate`,
}, "|") + `)$`)

// bareStrays returns what lies in a bare repository, or beside one that is hidden
// in a project's directory, and is not git's. No status would ever show it.
func (f *Forest) bareStrays(t *inquiry.Task) []Stray {
	strays := straysAmong(f.Common, f.Root.Admin.Listing.Value, gitsOwn.MatchString)
	if project := paths.Dir(f.Common); f.isHiddenIn(t, project) {
		l := &f.Root.Found
		beside := inquiry.Get(t, l, l.About(probe.Entries, project), parse.Entries).Value
		// A gitfile there is only the way in.
		isGits := func(name string) bool {
			return name == path.Base(f.Common) || name == ".git" && beside[name].Kind != listing.Dir
		}
		strays = append(strays, straysAmong(project, beside, isGits)...)
	}
	return strays
}

func straysAmong(dir string, entries map[string]parse.Entry, isGits func(name string) bool) []Stray {
	var strays []Stray
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		kind := entries[name].Kind
		holdsNoBytes := kind == listing.Pipe || kind == listing.Special || kind == listing.File && slices.Contains(Litter(), name)
		if name != "." && !isGits(name) && !holdsNoBytes {
			strays = append(strays, Stray{Path: paths.From(dir, name), Litter: Litter(), ByBare: true})
		}
	}
	return strays
}

// isHiddenIn reports whether the bare repository is the hidden part of the directory around it.
func (f *Forest) isHiddenIn(t *inquiry.Task, dir string) bool {
	if name := path.Base(f.Common); name == ".git" || name == ".bare" {
		return true
	}
	l := &f.Root.Found
	gitfile := parse.ReadGitfile(l.Read(t, paths.From(dir, ".git")).Value.Text)
	return gitfile.Target != "" && l.Resolve(t, paths.From(dir, gitfile.Target)).Value.Text == f.Common
}

// checkBareIndex notices a bare repository that is used with --work-tree, as for
// dotfiles. Nothing but its index shows that it has files somewhere.
func (f *Forest) checkBareIndex(t *inquiry.Task) {
	l := &f.Root.Found
	if !f.Root.Admin.Has("index") {
		return
	}
	got := inquiry.Get(t, l, f.IndexQuestion(l, f.Root.Admin), parse.ReadIndex)
	if got.OK && (got.Value.AskGit || len(got.Value.Entries) > 0) {
		l.Add(verdict.Reason{
			Code: verdict.OutOfSight, Summary: "its files are out of sight",
			Message: "this bare repository has a filled index, so it has files somewhere, and does not say where",
			Hint:    "look with git --work-tree=DIR status, and pass --allow out-of-sight if that shows nothing",
		}, got.Answer)
	}
}

// IndexQuestion returns the question that abridges a working tree's index.
func (f *Forest) IndexQuestion(l *inquiry.Ledger, a *Admin) probe.Question {
	return l.About(probe.Index, a.Dir+"/index", f.Config.Value.All("extensions", "", "objectformat")...)
}
