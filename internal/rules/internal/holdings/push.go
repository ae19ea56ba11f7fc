package holdings

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
	"github.com/converge-gate/converge-gate/internal/secret"
	"github.com/converge-gate/converge-gate/internal/words"
)

var (
	// plainBranch matches the names that git cannot take for an option, a force or one of its own refs.
	plainBranch = regexp.MustCompile(`^[A-Za-z0-9].*[a-z]|^[a-z]`)
	notInSlug   = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// pushCommits pushes a branch, which is at commit, under its own name if it may. If it may not,
// or there is no branch, it pushes the shell word source to a checkpoint of the given name.
func (s *script) pushCommits(ref, commit, source, name string) {
	if !s.canPushBranch(ref, commit) {
		s.pushCheckpoint(source, name)
		return
	}
	s.pushBranch(ref)
	if remote := s.to.remote; remote != nil && s.lister.Commits.Has(remote.Tracking(ref)) {
		// Someone may have pushed to the branch since the last fetch.
		s.orElse(func(other *script) { other.pushCheckpoint(source, name) })
	}
}

// canPushBranch reports whether a push of a branch under its own name lands nothing, and is a fast-forward as far as is known.
func (s *script) canPushBranch(ref, commit string) bool {
	l, remote := s.lister, s.to.remote
	branch, ok := strings.CutPrefix(ref, "refs/heads/")
	if !ok || l.diverted[ref] || slices.Contains([]string{"checkpoint", "main", "master", "HEAD"}, branch) {
		return false
	}
	if remote == nil {
		return s.to.Setting != "" // nothing is known of a URL, but the branch is set to go there
	}
	// Outside the refspec nothing is known of what the remote has under that name.
	tracking := remote.Tracking(ref)
	return tracking != "" && branch != remote.Default && !l.targets[tracking] &&
		!l.Commits.Clashes(tracking) && l.Commits.FastForward(commit, tracking)
}

// pushBranch pushes a branch under its own name. It gives it an upstream only if it has none.
func (s *script) pushBranch(ref string) {
	config, branch := s.lister.config, strings.TrimPrefix(ref, "refs/heads/")
	redirected := config.Get("remote", s.to.Remote, "push") != "" || slices.Contains([]string{"upstream", "tracking"}, config.Get("push", "", "default"))
	shadowed := slices.ContainsFunc([]string{"refs/", "refs/tags/", "refs/remotes/"}, func(prefix string) bool { return s.lister.Commits.Has(prefix + branch) })
	refspec := branch
	if redirected || shadowed || branch == "tag" || strings.HasPrefix(branch, "refs/") || !plainBranch.MatchString(branch) {
		refspec = ref + ":" + ref
	}
	var flags []string
	if s.to.remote != nil && s.lister.ofBranch(branch, "remote")+s.lister.ofBranch(branch, "merge") == "" {
		flags = []string{"-u"}
	}
	s.push(ref, words.Command(refspec), flags...)
}

// pushCheckpoint pushes to a new branch. The source is a shell word.
func (s *script) pushCheckpoint(source, name string) {
	ref := "refs/heads/checkpoint/" + strings.Trim(notInSlug.ReplaceAllString(name, "-"), "-")
	if _, taken := s.to.Has["checkpoint"]; taken || s.to.remote != nil && s.lister.Commits.Has(s.tracking("refs/heads/checkpoint")) {
		ref = strings.Replace(ref, "checkpoint/", "checkpoint-", 1)
	}
	ref = s.unrecordedName(ref)
	s.push(ref, source+":"+ref)
}

// unrecordedName numbers a ref whose tracking ref is here already. The work is at risk, so that
// record no longer counts, and a push of the same commit to the same name would not renew it.
func (s *script) unrecordedName(ref string) string {
	name := ref
	for n := 2; s.to.remote != nil && s.lister.Commits.Has(s.tracking(name)); n++ {
		name = ref + "-" + strconv.Itoa(n)
	}
	return name
}

// push takes its refspec as a shell word.
func (s *script) push(ref, refspec string, flags ...string) {
	push := slices.Concat([]string{"push"}, s.nothingElse(), flags)
	switch {
	case s.to.remote != nil:
		s.pushToRemote(ref, refspec, push)
	case s.to.URL == "":
		s.add(s.command(append(push, s.addRemote())...) + " " + refspec)
	case strings.Contains(s.to.URL, secret.Marker) || strings.HasPrefix(s.to.URL, "-"):
		s.add(s.command(append(push, "--")...) + ` "$(` + s.command("config", s.to.Setting) + `)" ` + refspec)
	default:
		s.add(s.command(append(push, s.to.URL)...) + " " + refspec)
	}
}

// nothingElse returns the flags that keep the config from adding to a push: a tag
// could start a release, and a submodule's commits may be held back.
func (s *script) nothingElse() []string {
	var flags []string
	config := s.lister.config
	if config.Bool("push", "", "followtags") {
		flags = append(flags, "--no-follow-tags")
	}
	if config.Get("push", "", "recursesubmodules") != "" || config.Bool("submodule", "", "recurse") {
		flags = append(flags, "--recurse-submodules=no")
	}
	return flags
}

// pushToRemote leaves a tracking ref, which git does not by itself outside a narrow refspec.
func (s *script) pushToRemote(ref, refspec string, push []string) {
	name := s.to.Remote
	remote := []string{name}
	if strings.HasPrefix(name, "-") {
		remote = []string{"--", name}
	}
	if s.lister.config.Bool("remote", name, "mirror") {
		push = slices.Concat([]string{"-c", "remote." + name + ".mirror=false"}, push)
	}
	s.add(s.command(slices.Concat(push, remote)...) + " " + refspec)
	if s.to.remote.Tracking(ref) == "" && strings.HasPrefix(ref, "refs/heads/") {
		// Such a ref counts only until the next fetch, so this one must not look like that.
		s.run(slices.Concat([]string{"fetch", "--no-write-fetch-head"}, remote, []string{ref + ":" + s.tracking(ref)})...)
	}
}

func (s *script) tracking(ref string) string {
	return cmp.Or(s.to.remote.Tracking(ref), "refs/remotes/"+s.to.Remote+"/"+strings.TrimPrefix(ref, "refs/heads/"))
}

// addRemote starts the script with a step that adds a remote, and returns its name.
func (s *script) addRemote() string {
	remote := "origin"
	for slices.ContainsFunc(s.lister.Commits.Remotes, func(m *reach.Remote) bool { return m.Name == remote }) {
		remote += "-offsite"
	}
	add := "{ " + s.command("remote", "get-url", remote) + " >/dev/null 2>&1 || " +
		s.command("remote", "add", remote) + ` "${REMOTE_URL:?set it to a repository to push to}"; }`
	if !slices.Contains(s.steps, add) {
		s.steps = slices.Insert(s.steps, 0, add)
	}
	return remote
}
