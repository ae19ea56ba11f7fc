package saving

import (
	"cmp"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/graph"
	"github.com/converge-gate/converge-gate/internal/rules/internal/reach"
	"github.com/converge-gate/converge-gate/internal/words"
)

// publicRemote is the name by which a fork knows the project that it was made from.
const publicRemote = "upstream"

// A Router says where each holding of one repository goes. It goes by the config, and asks git nothing.
type Router struct {
	Repository
	// pushTo, if set, is the remote that everything goes to.
	pushTo string
	// config has all settings but those of the branches, of which there can be thousands.
	config   parse.Config
	branches map[string]parse.Config
	targets  graph.Set
	places   map[string]*destination
}

// NewRouter returns the router of a repository. If pushTo names a remote, the work goes there.
func NewRouter(repo Repository, pushTo string) *Router {
	r := &Router{
		Repository: repo, pushTo: pushTo, targets: graph.SetOf(repo.Commits.Targets),
		branches: map[string]parse.Config{}, places: map[string]*destination{},
	}
	for _, setting := range repo.Forest.Config.Value.FromFiles() {
		if setting.Section == "branch" {
			r.branches[setting.Sub] = append(r.branches[setting.Sub], setting)
		} else {
			r.config = append(r.config, setting)
		}
	}
	return r
}

// A destination is a place to push to. There is one for each, so they compare by address.
type destination struct {
	finding.Destination
	// remote is nil for a bare URL, the sibling bare, and nowhere.
	remote *reach.Remote
	// objects is the sibling bare's object directory, since the clone may lack what that has.
	objects string
}

// pushName returns what to call the destination in a git push.
func (d *destination) pushName() string { return cmp.Or(d.Remote, d.URL) }

// A route is where one holding goes.
type route struct {
	*destination
	// chosen is set when the config sends the holding there, and not just the lack of a better place.
	chosen bool
	// obstacle says why it goes nowhere, if it does not.
	obstacle string
}

// Obstacle says why the work on a branch can be pushed nowhere, or returns "". The branch is given
// by its full name, which is empty for work that is on none.
func (r *Router) Obstacle(ref string) string { return r.routeOf(ref).obstacle }

// routeOf returns where git push would send a branch, given by its full name, or else a detached HEAD.
func (r *Router) routeOf(ref string) route {
	setting := r.pushSetting(ref)
	if why := r.whyPushFails(setting); why != "" {
		return route{destination: r.toRemote(nil), obstacle: why}
	}
	configured := r.named(setting)
	to := configured
	if r.pushTo != "" {
		to = r.toRemote(r.trusted(func(m *reach.Remote) bool { return m.Name == r.pushTo }))
	} else if to == nil {
		to = r.fallback()
	}
	way := route{destination: to, chosen: to == configured}
	if to.Remote == "" && to.URL == "" {
		way.obstacle = "there is no remote to push it to: add one that lies outside the clone, with git remote add"
	}
	return way
}

// A pushSetting is the line of the config that says where git push sends a branch. It is zero if none does.
type pushSetting struct {
	key, value string
	// ofBranch is set if the setting is the branch's own, and not the default for all branches.
	ofBranch bool
	// forPush is set if it is only about pushing, and not the remote that the branch pulls from.
	forPush bool
}

func (r *Router) pushSetting(ref string) pushSetting {
	branch := strings.TrimPrefix(ref, "refs/heads/")
	pushRemote, pushDefault, tracked := r.ofBranch(branch, "pushremote"), r.config.Get("remote", "", "pushdefault"), r.ofBranch(branch, "remote")
	switch {
	case pushRemote != "":
		return pushSetting{key: "branch." + branch + ".pushRemote", value: pushRemote, ofBranch: true, forPush: true}
	case pushDefault != "":
		return pushSetting{key: "remote.pushDefault", value: pushDefault, forPush: true}
	case tracked == publicRemote && r.ofBranch(branch, "merge") != ref:
		// A fork's branch often tracks upstream/main. That says where it came from, and not where it goes.
	case tracked != "" && tracked != ".": // the same goes for a branch that tracks a local one
		return pushSetting{key: "branch." + branch + ".remote", value: tracked, ofBranch: true}
	}
	return pushSetting{}
}

func (r *Router) ofBranch(branch, key string) string {
	return r.branches[branch].Get("branch", branch, key)
}

// whyPushFails says how the config makes git push fail, or returns "". People lock a branch or a
// remote by pointing it at something that does not exist:
//
//	branch.pay.pushRemote = no_push    locks the branch, wherever --remote would send it
//	remote.pushDefault = no_push       locks every push that does not name its remote
//	remote.origin.pushurl = no_push    locks that remote
//
// --remote names another way out of the last two, as it does for git push.
func (r *Router) whyPushFails(setting pushSetting) string {
	m := r.remote(cmp.Or(setting.value, "origin"))
	// A remote whose URL does not count is a dead end as well, if it was chosen for pushing.
	deadEnd := setting.value != "" && r.named(setting) == nil && (m == nil || setting.forPush)
	switch {
	case deadEnd && (setting.ofBranch || r.pushTo == ""):
		return "git push would publish nothing, since " + words.Name(setting.key) + " is " + words.Name(setting.value)
	case m != nil && r.pushTo == "" && hasDeadPushURL(m):
		return "git push would publish nothing, since the push URL of " + words.Name(m.Name) + " leads to no repository outside the clone"
	}
	return ""
}

// hasDeadPushURL reports whether pushurl or pushInsteadOf sends a remote's pushes to a path that does not count.
func hasDeadPushURL(m *reach.Remote) bool {
	return !m.Trusted() && !slices.Contains(m.PushURLs, m.URLs[0])
}

func (r *Router) remote(name string) *reach.Remote {
	for _, m := range r.Commits.Remotes {
		if m.Name == name {
			return m
		}
	}
	return nil
}

// named returns the place that a setting names, or nil if there is none that would outlive the clone.
func (r *Router) named(setting pushSetting) *destination {
	value := setting.value
	if m := r.remote(value); m != nil {
		if m.Trusted() {
			return r.toRemote(m)
		}
		return nil
	}
	if m := r.trusted(func(m *reach.Remote) bool {
		return !slices.ContainsFunc(m.URLs, func(url string) bool { return url != value })
	}); m != nil {
		return r.toRemote(m)
	}
	dir := strings.TrimPrefix(value, "file://")
	networked := !paths.IsAbs(dir) && strings.Contains(dir, ":")
	if !networked && (!paths.IsAbs(dir) || r.Forest.SiteAround(paths.Clean(dir)) != nil || paths.Within(r.Forest.Common, paths.Clean(dir))) {
		return nil // ".", a word that names no remote, or a path that goes with the clone
	}
	return r.place("url "+value, func() *destination {
		return &destination{Destination: finding.Destination{URL: value, Setting: setting.key}}
	})
}

// fallback is the first remote that counts, or else the sibling bare.
func (r *Router) fallback() *destination {
	m := r.trusted(func(*reach.Remote) bool { return true })
	if bare := r.Commits.Bare; m == nil && bare != nil && bare.Distrust == "" {
		return r.place("bare", func() *destination {
			return &destination{Destination: finding.Destination{URL: bare.Path, Has: r.branchesOf("")}, objects: bare.Path + "/objects"}
		})
	}
	return r.toRemote(m)
}

func (r *Router) trusted(match func(*reach.Remote) bool) *reach.Remote {
	for _, m := range r.Commits.Remotes {
		if m.Trusted() && match(m) {
			return m
		}
	}
	return nil
}

// toRemote returns the destination that a remote is. For nil, that is nowhere.
func (r *Router) toRemote(m *reach.Remote) *destination {
	if m == nil {
		return r.place("nowhere", func() *destination { return &destination{} })
	}
	return r.place("remote "+m.Name, func() *destination {
		return &destination{remote: m, Destination: finding.Destination{
			Remote: m.Name, Has: r.branchesOf(m.Name), Listed: r.Commits.ListedBy(m),
		}}
	})
}

func (r *Router) place(key string, create func() *destination) *destination {
	if r.places[key] == nil {
		r.places[key] = create()
	}
	return r.places[key]
}

func (r *Router) branchesOf(remote string) map[string]string {
	has := map[string]string{}
	for _, b := range r.Commits.Branches() {
		if b.Remote == remote {
			has[b.Name] = b.ID
		}
	}
	return has
}
