package holdings

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
)

// A destination is a place to push to. There is one for each, so they compare by address.
type destination struct {
	finding.Destination
	// remote is nil for a bare URL, the sibling bare, and nowhere.
	remote *reach.Remote
	// objects is the sibling bare's object directory, since the clone may lack what that has.
	objects string
}

// A route is where one holding goes.
type route struct {
	*destination
	// chosen is set when the config sends the holding there, and not just the lack of a better place.
	chosen bool
}

// routeOf returns where git push would send a branch, given by its full name, or else a detached HEAD.
func (l *Lister) routeOf(ref string) route {
	var configured *destination
	branch := strings.TrimPrefix(ref, "refs/heads/")
	pushRemote, pushDefault, tracked := l.ofBranch(branch, "pushremote"), l.config.Get("remote", "", "pushdefault"), l.ofBranch(branch, "remote")
	switch {
	case pushRemote != "":
		configured = l.named(pushRemote, "branch."+branch+".pushRemote")
	case pushDefault != "":
		configured = l.named(pushDefault, "remote.pushDefault")
	case tracked == publicRemote && l.ofBranch(branch, "merge") != ref:
		// A fork's branch often tracks upstream/main. Git push refuses that, and few could push there.
	case tracked != "":
		configured = l.named(tracked, "branch."+branch+".remote")
	}
	to := configured
	if l.PushTo != "" {
		to = l.toRemote(l.trusted(func(m *reach.Remote) bool { return m.Name == l.PushTo }))
	} else if to == nil {
		to = l.fallback()
	}
	return route{to, to == configured}
}

func (l *Lister) ofBranch(branch, key string) string {
	return l.branches[branch].Get("branch", branch, key)
}

// named returns the place that a setting names, or nil if it would not outlive the clone.
func (l *Lister) named(value, key string) *destination {
	if slices.ContainsFunc(l.Commits.Remotes, func(m *reach.Remote) bool { return m.Name == value }) {
		if m := l.trusted(func(m *reach.Remote) bool { return m.Name == value }); m != nil {
			return l.toRemote(m)
		}
		return nil
	}
	if m := l.trusted(func(m *reach.Remote) bool {
		return !slices.ContainsFunc(m.URLs, func(url string) bool { return url != value })
	}); m != nil {
		return l.toRemote(m)
	}
	dir := strings.TrimPrefix(value, "file://")
	networked := !paths.IsAbs(dir) && strings.Contains(dir, ":")
	if !networked && (!paths.IsAbs(dir) || l.Forest.SiteAround(paths.Clean(dir)) != nil || paths.Within(l.Forest.Common, paths.Clean(dir))) {
		return nil // ".", a remote that was removed, or a path that goes with the clone
	}
	return l.place("url "+value, func() *destination {
		return &destination{Destination: finding.Destination{URL: value, Setting: key}}
	})
}

// fallback is the first remote that counts, or else the sibling bare.
func (l *Lister) fallback() *destination {
	m := l.trusted(func(*reach.Remote) bool { return true })
	if bare := l.Commits.Bare; m == nil && bare != nil && bare.Distrust == "" {
		return l.place("bare", func() *destination {
			return &destination{Destination: finding.Destination{URL: bare.Path, Has: l.branchesOf("")}, objects: bare.Path + "/objects"}
		})
	}
	return l.toRemote(m)
}

func (l *Lister) trusted(match func(*reach.Remote) bool) *reach.Remote {
	for _, m := range l.Commits.Remotes {
		if m.Trusted() && match(m) {
			return m
		}
	}
	return nil
}

// toRemote returns the destination that a remote is. For nil, that is nowhere.
func (l *Lister) toRemote(m *reach.Remote) *destination {
	if m == nil {
		return l.place("nowhere", func() *destination { return &destination{} })
	}
	return l.place("remote "+m.Name, func() *destination {
		return &destination{remote: m, Destination: finding.Destination{
			Remote: m.Name, Has: l.branchesOf(m.Name), Targets: l.targetsOf(m),
		}}
	})
}

func (l *Lister) place(key string, create func() *destination) *destination {
	if l.places[key] == nil {
		l.places[key] = create()
	}
	return l.places[key]
}

func (l *Lister) branchesOf(remote string) map[string]string {
	has := map[string]string{}
	for _, b := range l.Commits.Branches() {
		if b.Remote == remote {
			has[b.Name] = b.ID
		}
	}
	return has
}

func (l *Lister) targetsOf(m *reach.Remote) []string {
	var names []string
	for _, b := range l.Commits.Branches() {
		if b.Remote == m.Name && l.targets[m.Tracking("refs/heads/"+b.Name)] {
			names = append(names, b.Name)
		}
	}
	return names
}
