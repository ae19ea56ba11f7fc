package holdings

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/forest"
	"github.com/converge-gate/converge-gate/internal/reach"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// remedies writes commands that commit and push. None removes anything, forces
// a push, commits an ignored file, or moves a remote's default branch.
type remedies struct {
	forest  *forest.Forest
	commits *reach.Result
	// remote is where to push, or nil if there is none that counts.
	remote *reach.Remote
}

func newRemedies(f *forest.Forest, commits *reach.Result) remedies {
	r := remedies{forest: f, commits: commits}
	if i := slices.IndexFunc(commits.Remotes, func(m *reach.Remote) bool { return m.Distrust == "" }); i >= 0 {
		r.remote = commits.Remotes[i]
	}
	return r
}

// A script is a run of git commands for one site.
type script struct {
	git   []string
	steps []string
}

// at spells out the git directory wherever git could not find it by itself.
func (r remedies) at(s *forest.Site) *script {
	git := []string{"git", "-C", s.Path}
	switch {
	case !s.Tree:
		git = []string{"git", "-C", s.Admin.Dir, "--git-dir=.", "--work-tree=."}
	case s.Admin.Container || s.Admin.Dangling || r.forest.Super != nil || r.forest.Config.Value.Get("core", "", "worktree") != "":
		git = append(git, "--git-dir", s.Admin.Dir, "--work-tree", ".")
	}
	return &script{git: git}
}

func (s *script) command(args ...string) string { return words.Command(slices.Concat(s.git, args)...) }
func (s *script) run(args ...string)            { s.steps = append(s.steps, s.command(args...)) }
func (s *script) String() string                { return strings.Join(s.steps, " && ") }

func (r remedies) forTip(tip *reach.Tip) string {
	s := r.at(r.forest.Root)
	name := tip.Name
	if tip.Kind == report.StashHolding || tip.Kind == report.DetachedHolding {
		name = string(tip.Kind)
	}
	if tip.Kind != report.BranchHolding || !r.pushBranch(s, tip.Ref, tip.ID) {
		r.pushCheckpoint(s, tip.ID, strings.TrimPrefix(name, "refs/")+"-"+words.Short(tip.ID))
	}
	return s.String()
}

func (r remedies) forWorktree(site *forest.Site, work dirt.Work) string {
	s, a := r.at(site), site.Admin
	if site.Tree {
		s.commitFiles(a, work)
	} else {
		s.commitIndex(a, work)
	}
	if !r.pushBranch(s, a.Branch, a.Head()) {
		// The commit's id is not known yet, so the place and the time keep two checkpoints apart.
		unique := crc32.ChecksumIEEE(fmt.Append(nil, a.Dir, a.LastActivity()))
		r.pushCheckpoint(s, "HEAD", fmt.Sprintf("%s-%08x", path.Base(site.Path), unique))
	}
	return s.String()
}

// pushBranch pushes a branch under its own name, if that is sure to be accepted and lands nothing.
func (r remedies) pushBranch(s *script, ref, commit string) bool {
	branch, ok := strings.CutPrefix(ref, "refs/heads/")
	if !ok || r.remote == nil {
		return false
	}
	// Outside the refspec nothing is known of what the remote has under that name.
	tracking := r.remote.Tracking(ref)
	reserved := []string{r.remote.Default, "checkpoint", "main", "master", "HEAD"}
	if tracking == "" || slices.Contains(reserved, branch) || r.commits.Clashes(tracking) || !r.commits.FastForward(commit, tracking) {
		return false
	}
	config := r.forest.Config.Value
	redirected := config.Get("remote", r.remote.Name, "push") != "" || slices.Contains([]string{"upstream", "tracking"}, config.Get("push", "", "default"))
	shadowed := slices.ContainsFunc([]string{"refs/", "refs/tags/", "refs/remotes/"}, func(prefix string) bool { return r.commits.Has(prefix + branch) })
	if redirected || shadowed || branch == "tag" || strings.HasPrefix(branch, "refs/") || !plainBranch.MatchString(branch) {
		branch = ref + ":" + ref
	}
	r.push(s, ref, branch, "-u")
	return true
}

var (
	// plainBranch matches the names that git cannot take for an option, a force or one of its own refs.
	plainBranch = regexp.MustCompile(`^[A-Za-z0-9].*[a-z]|^[a-z]`)
	notInSlug   = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

func (r remedies) pushCheckpoint(s *script, source, name string) {
	ref := "refs/heads/checkpoint/" + strings.Trim(notInSlug.ReplaceAllString(name, "-"), "-")
	if r.remote != nil && r.commits.Has(r.tracking("refs/heads/checkpoint")) {
		ref = strings.Replace(ref, "checkpoint/", "checkpoint-", 1)
	}
	switch bare := r.commits.Bare; {
	case r.remote != nil:
		r.push(s, ref, source+":"+ref)
	case bare != nil && bare.Distrust == "":
		s.run("push", bare.Path, source+":"+ref)
	default:
		remote := "origin"
		for slices.ContainsFunc(r.commits.Remotes, func(m *reach.Remote) bool { return m.Name == remote }) {
			remote += "-offsite"
		}
		add := "{ " + s.command("remote", "get-url", remote) + " >/dev/null 2>&1 || " +
			s.command("remote", "add", remote) + ` "${REMOTE_URL:?set it to a repository to push to}"; }`
		s.steps = append([]string{add}, s.steps...)
		s.run("push", remote, source+":"+ref)
	}
}

// push leaves a tracking ref, which git does not by itself outside a narrow refspec.
func (r remedies) push(s *script, ref, refspec string, flags ...string) {
	remote, push := []string{r.remote.Name}, []string{"push"}
	if strings.HasPrefix(r.remote.Name, "-") {
		remote = []string{"--", r.remote.Name}
	}
	if r.forest.Config.Value.Bool("remote", r.remote.Name, "mirror") {
		push = []string{"-c", "remote." + r.remote.Name + ".mirror=false", "push"}
	}
	s.run(slices.Concat(push, flags, remote, []string{refspec})...)
	if r.remote.Tracking(ref) == "" {
		s.run(slices.Concat([]string{"fetch"}, remote, []string{ref + ":" + r.tracking(ref)})...)
	}
}

func (r remedies) tracking(ref string) string {
	return cmp.Or(r.remote.Tracking(ref), "refs/remotes/"+r.remote.Name+"/"+strings.TrimPrefix(ref, "refs/heads/"))
}
