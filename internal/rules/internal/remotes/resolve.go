package remotes

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
)

// A viewpoint is a worktree from which git may have fetched or pushed. All worktrees write
// the same tracking refs, but each can have its own URL for a remote.
type viewpoint struct {
	// dir is where a relative URL starts.
	dir    string
	config parse.Config
}

// viewpoints returns the clone's own first.
func (c Clone) viewpoints(t *inquiry.Task, l *inquiry.Ledger) []viewpoint {
	f := c.Forest
	linked := slices.DeleteFunc(f.Known(), func(s *forest.Site) bool { return s == f.Root })
	conditional := slices.ContainsFunc(f.Config.Value.Subsections("includeif"), tellsWorktreesApart)
	configs := map[*forest.Site]parse.Config{}
	inquiry.Each(t, linked, func(t *inquiry.Task, s *forest.Site) {
		configs[s] = f.Config.Value
		if conditional || s.Admin.Has("config.worktree") || f.Root.Admin.Has("config.worktree") {
			// Under the site's own name, since the question about its files asks the same.
			own := s.Ledger()
			configs[s] = inquiry.Get(t, own, s.Git().Question(probe.Config), parse.ReadConfig).Value
			l.Adopt(own)
		}
	})
	all := []viewpoint{{f.Dir, f.Config.Value}}
	for _, s := range linked {
		all = append(all, viewpoint{s.Path, configs[s]})
	}
	return all
}

// tellsWorktreesApart reports whether the condition of an includeIf can hold in one worktree and not in another.
func tellsWorktreesApart(condition string) bool {
	kind, pattern, _ := strings.Cut(condition, ":")
	if kind != "gitdir" && kind != "gitdir/i" {
		return kind != "hasconfig"
	}
	wholeDirectory := strings.HasSuffix(pattern, "/") || strings.HasSuffix(pattern, "/**")
	return !wholeDirectory || strings.Contains(pattern, "worktrees") || strings.Contains(pattern, ".git") || strings.HasPrefix(pattern, "./")
}

// distrustOfRemote tries each of the remote's URLs from each viewpoint. It is distrusted if one fails.
func (c Clone) distrustOfRemote(t *inquiry.Task, l *inquiry.Ledger, m *Remote, viewpoints []viewpoint) string {
	type try struct {
		location
		// own marks the clone's own URLs. Another's may lead nowhere, as a relative one does from most worktrees.
		own bool
		why string
	}
	var tries []*try
	seen := map[location]bool{}
	for i, view := range viewpoints {
		for _, address := range addressesOf(view.config, m.Name, c.emptyURLResets()).all {
			at, local := locate(address, c.onWindows())
			if !strings.HasPrefix(at.path, "~") {
				at.path = paths.From(view.dir, at.path)
			}
			if local && !seen[at] {
				seen[at] = true
				tries = append(tries, &try{location: at, own: i == 0 || !strings.HasPrefix(at.path, view.dir+"/")})
			}
		}
	}
	inquiry.Each(t, tries, func(t *inquiry.Task, try *try) {
		try.why = c.distrustOfLocation(t, l, m, try.location, try.own)
	})
	for _, try := range tries {
		if try.why != "" {
			return try.why
		}
	}
	return ""
}

// onWindows goes by the clone's path, so that a transcript replays alike on any system.
func (c Clone) onWindows() bool {
	return !strings.HasPrefix(c.Forest.Dir, "/") || strings.HasPrefix(c.Forest.Dir, "//")
}

func (c Clone) distrustOfLocation(t *inquiry.Task, l *inquiry.Ledger, m *Remote, at location, mustExist bool) string {
	if at.indirect {
		return c.distrustOfPlace(t, l, paths.Clean(at.path))
	}
	found := findRepository(t, l, at.path)
	switch {
	case !found.known:
		return unreadable
	case found.bundle:
		return "it is a bundle, which may lack the history that it builds on"
	case found.gitDir != "":
		return c.distrustOfRepository(t, l, found.gitDir)
	case !mustExist:
		return ""
	}
	why := c.distrustOfPlace(t, l, found.path)
	if why == "" {
		c.noteAbsent(m, found.path)
	}
	return why
}

// noteAbsent is for a remote that may be at a container's path, or on a drive that is not mounted.
func (c Clone) noteAbsent(m *Remote, where string) {
	if !c.Live {
		c.Note("remote " + words.Name(m.Name) + " is at " + words.Name(where) + ", which does not exist here now: its refs count as of the last fetch")
	}
}

// A finding is what git would find at a path.
type finding struct {
	// known is false if the file system would not say.
	known bool
	// path is the real path that was named, and gitDir that of the shared git directory that it leads to.
	path, gitDir string
	bundle       bool
}

// findRepository tries the endings that git does, in git's order, and follows a gitfile.
func findRepository(t *inquiry.Task, l *inquiry.Ledger, name string) finding {
	name = strings.TrimRight(name, "/")
	found := finding{}
	for _, candidate := range []string{name, name + ".git"} {
		at := l.Resolve(t, candidate)
		if !at.OK {
			return finding{}
		}
		if candidate == name {
			found = finding{known: true, path: at.Value.Text}
		}
		if at.Value.Kind == listing.File {
			return followFile(t, l, at.Value.Text)
		}
		if at.Value.Kind != listing.Dir {
			continue
		}
		inside := l.Lookup(t, probe.Kinds, at.Value.Text, ".git", "HEAD")
		switch {
		case !inside.OK:
			return finding{}
		case inside.Value[0].Kind != listing.Absent:
			return followDotGit(t, l, at.Value.Text+"/.git")
		case inside.Value[1].Kind != listing.Absent:
			return sharedDirectory(t, l, at.Value.Text)
		}
	}
	if l.Lookup(t, probe.Resolve, "", name+".bundle").Value[0].Kind == listing.File {
		found.bundle = true
	}
	return found
}

// followFile takes any file but a .git for a bundle, and so need not read it.
func followFile(t *inquiry.Task, l *inquiry.Ledger, file string) finding {
	if !strings.HasSuffix(file, "/.git") {
		return finding{known: true, path: file, bundle: true}
	}
	target := parse.ReadGitfile(l.Read(t, file).Value.Text).Target
	if target == "" {
		return finding{}
	}
	at := l.Resolve(t, paths.From(paths.Dir(file), target))
	if at.Value.Kind != listing.Dir {
		return finding{known: at.OK, path: at.Value.Text}
	}
	return sharedDirectory(t, l, at.Value.Text)
}

func followDotGit(t *inquiry.Task, l *inquiry.Ledger, dotGit string) finding {
	switch at := l.Resolve(t, dotGit); at.Value.Kind {
	case listing.File:
		return followFile(t, l, at.Value.Text)
	case listing.Dir:
		return sharedDirectory(t, l, at.Value.Text)
	default:
		return finding{known: at.OK, path: at.Value.Text}
	}
}

// sharedDirectory goes from a worktree's git directory to the one that has the objects and the refs.
func sharedDirectory(t *inquiry.Task, l *inquiry.Ledger, gitDir string) finding {
	pointer := l.Read(t, gitDir+"/commondir")
	if pointer.Value.Kind != listing.File {
		return finding{known: pointer.OK, path: gitDir, gitDir: gitDir}
	}
	shared := l.Resolve(t, paths.From(gitDir, strings.TrimRight(pointer.Value.Text, "\r\n")))
	return finding{known: shared.OK, path: gitDir, gitDir: shared.Value.Text}
}
