package rescue

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/manifest"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

func (x *run) writeManifest() error {
	x.out.keep(manifest.File)
	return x.out.write(manifest.File, func(f *os.File) error {
		encoder := json.NewEncoder(f)
		encoder.SetIndent("", "  ")
		return encoder.Encode(x.manifest)
	})
}

// describe returns the manifest's entry for a repository whose bundle has been written.
func (repo *repository) describe(ctx context.Context, b Bundle) manifest.Repository {
	m := manifest.Repository{
		Path: manifest.Text(plainName(path.Base(repo.top()))), ObjectFormat: repo.git.format(), Bundle: b.File, LFS: b.LFS, Shallow: repo.cutOff,
		Remotes: repo.describeRemotes(), Stashes: repo.describeStashes(ctx),
	}
	switch {
	case repo.wipe != nil:
		const most = 1 << 20
		exclude, _ := disk.ReadFile(repo.store.CommonDir+"/info/exclude", most) // a repository need not have one
		m.Path, m.Exclude = manifest.Text(repo.wipe.place(repo.top())), manifest.Text(exclude)
		if repo.store.WorkTree == "" {
			m.BareHead = manifest.Text(cmp.Or(repo.branchOf(ctx, repo.store.CommonDir), "refs/heads/main"))
		}
	case repo.store.Submodule != "":
		m.Submodule, m.In = true, manifest.Text(repo.worktreeName(repo.site))
		if rel, inside := paths.Rel(repo.store.SiteDir, repo.top()); inside && isPlain(rel) {
			m.Path = manifest.Text(rel)
		}
	}
	for _, t := range repo.trees {
		if t.files != "" {
			m.Worktrees = append(m.Worktrees, t.describe(ctx))
		}
	}
	for _, r := range repo.refs {
		isHead := func(w manifest.Worktree) bool { return w.Branch == "" && w.Head == r.Object }
		switch {
		case r.tree != nil && r.tree.files != "", r.subject != "", r.Kind == Detached && slices.ContainsFunc(m.Worktrees, isHead):
			// It comes back as a working tree or as a stash entry.
		case r.fetched:
			m.Fetched = append(m.Fetched, repo.describeRef(r))
		default:
			m.Refs = append(m.Refs, repo.describeRef(r))
		}
	}
	if repo.store.WorkTree != "" && !slices.ContainsFunc(m.Worktrees, func(w manifest.Worktree) bool { return w.Name == "" }) {
		m.Clean = repo.describeCleanTree(ctx)
	}
	return m
}

// describeCleanTree returns what the main working tree has checked out, or nil if that is no commit.
func (repo *repository) describeCleanTree(ctx context.Context) *manifest.Worktree {
	head, err := ask(ctx, repo, probe.Question{Op: probe.Objects, Input: "HEAD\n"}, parse.Counted(1, parse.Objects))
	if err != nil || head[0].Type != "commit" {
		return nil
	}
	return &manifest.Worktree{Branch: manifest.Text(repo.branchOf(ctx, repo.store.CommonDir)), Head: head[0].ID}
}

// worktreeName returns the name under which git has registered a site, or "" for the main working tree.
func (x *checkout) worktreeName(site string) string {
	for _, s := range x.found.Report.Sites {
		if s.Path == site && s.Kind != report.CloneSite && s.AdminDir != nil {
			return path.Base(*s.AdminDir)
		}
	}
	return ""
}

// top returns the directory that stands for the repository: its main working tree, or else its git directory.
func (repo *repository) top() string { return cmp.Or(repo.store.WorkTree, repo.store.CommonDir) }

// describeRef gives a commit that had no name a branch, such as rescued/detached/login.
func (repo *repository) describeRef(r ref) manifest.Ref {
	name := cmp.Or(r.original, "refs/heads/rescued/"+strings.TrimPrefix(r.name, refPrefix))
	if r.Kind == OtherRef && r.original == "" { // a worktree's own ref, which need not point to a commit
		name = r.name
	}
	described := manifest.Ref{Name: manifest.Text(name), Object: r.Object}
	branch, isBranch := strings.CutPrefix(name, "refs/heads/")
	// The upstream may be a URL with credentials, so only the name of a remote is taken.
	if remote := repo.config.Get("branch", branch, "remote"); isBranch && (remote == "." || repo.urls[remote] != "") {
		described.Remote, described.Merge = manifest.Text(remote), manifest.Text(repo.config.Get("branch", branch, "merge"))
	}
	return described
}

// describeStashes takes the order and the messages from the reflog. An entry that is not in it, such
// as an autostash, counts as the newest, and has the subject of its commit.
func (repo *repository) describeStashes(ctx context.Context) []manifest.Stash {
	saved := slices.DeleteFunc(slices.Clone(repo.refs), func(r ref) bool { return r.subject == "" })
	if len(saved) == 0 {
		return nil
	}
	log, _ := ask(ctx, repo, probe.Question{Op: probe.Reflog, Input: "refs/stash\n"}, parse.Reflog)
	position := func(r ref) int {
		return slices.IndexFunc(log, func(e parse.ReflogEntry) bool { return e.ID == r.Object })
	}
	slices.SortStableFunc(saved, func(a, b ref) int { return position(b) - position(a) })
	var stashes []manifest.Stash
	for _, r := range saved {
		message := r.subject
		if i := position(r); i >= 0 {
			message = log[i].Message
		}
		stashes = append(stashes, manifest.Stash{Commit: r.Object, Message: manifest.Text(message)})
	}
	return stashes
}

// branchOf returns the full name of the branch that a git directory's HEAD names, or "" if it is detached.
func (repo *repository) branchOf(ctx context.Context, gitDir string) string {
	// Git exits with 1 for a detached HEAD, which ask takes for a refusal.
	lines, _ := ask(ctx, repo, probe.Question{Op: probe.Branch, GitDir: gitDir}, parse.Lines)
	if len(lines) != 1 {
		return ""
	}
	return lines[0]
}

func (t *tree) describe(ctx context.Context) manifest.Worktree {
	const mostPrivate = 10_000 // under umask 077 every file is private, and restore limits a manifest's size
	private := t.private
	if len(private) > mostPrivate {
		private = []string{"."}
	}
	w := manifest.Worktree{
		Branch: manifest.Text(t.repo.branchOf(ctx, t.gitDir)), Head: t.head, Files: t.repo.objectOf(t.files), Staged: t.repo.objectOf(t.staged),
		Intended: texts(t.index.intended), Private: texts(private),
	}
	if t.allStaged {
		w.Staged = w.Files
	}
	if t.conflicts != "" {
		w.Conflict = t.sides
	}
	if t.gitDir == t.repo.store.CommonDir {
		return w
	}
	w.Name = manifest.Text(path.Base(t.gitDir))
	if t.repo.wipe != nil {
		w.Path = manifest.Text(t.repo.wipe.place(cmp.Or(t.dir, t.gitDir)))
	}
	return w
}

// objectOf returns what a ref of the bundle points to, or "" if the bundle has no such ref.
func (repo *repository) objectOf(name string) string {
	if i := slices.IndexFunc(repo.refs, func(r ref) bool { return r.name == name }); i >= 0 {
		return repo.refs[i].Object
	}
	return ""
}

func texts(names []string) []manifest.Text {
	var all []manifest.Text
	for _, name := range names {
		all = append(all, manifest.Text(name))
	}
	return all
}
