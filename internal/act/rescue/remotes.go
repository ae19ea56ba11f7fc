package rescue

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/manifest"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/secret"
)

var (
	redactions = lazy.Regexp(`\[redacted\]@|[?#]\[redacted\]`)
	sshUser    = lazy.Regexp(`^ssh://(\w[\w.-]{0,31}@)[^@]*$`)
)

// readRemotes fills in the URLs by which another machine can reach the remotes.
func (repo *repository) readRemotes(ctx context.Context) {
	repo.urls = map[string]string{}
	for _, m := range repo.store.Remotes {
		url := redactions().ReplaceAllString(m.URL, "")
		if rest, ok := strings.CutPrefix(m.URL, "ssh://"+secret.Marker+"@"); ok {
			url = "ssh://" + repo.sshUser(ctx, m) + redactions().ReplaceAllString(rest, "")
		}
		if !strings.Contains(url, ":") { // a path, which may be relative
			url = paths.Join(cmp.Or(repo.store.WorkTree, repo.store.CommonDir), url)
		}
		repo.urls[m.Name] = url
	}
}

// sshUser returns the "git@" of ssh://git@host/app.git. A reading redacts it along with any password,
// but it is no credential, and the server refuses a clone without it.
func (repo *repository) sshUser(ctx context.Context, m finding.Remote) string {
	own := git.Repository{Runner: repo.runner, GitDir: repo.store.CommonDir}
	url, _ := own.Text(ctx, git.Call{Op: git.FetchURL, Remote: m.Name}) // without an answer the URL has no user
	if found := sshUser().FindStringSubmatch(url); found != nil && secret.Redact(found[1]) == found[1] {
		return found[1]
	}
	return ""
}

// usable reports whether restore would accept the remote's URL.
func (repo *repository) usable(m finding.Remote) bool {
	url := repo.urls[m.Name]
	return manifest.UsableURL(url) && !strings.Contains(url, secret.Marker)
}

// distrustDoubtfulRemotes stops relying on the remotes that restore may not be able to fetch from. The bundle then
// carries the whole history. A partial clone lacks some of that, so it has to rely on them anyway.
func (repo *repository) distrustDoubtfulRemotes() {
	remotes := slices.Clone(repo.store.Remotes)
	doubt := repo.unanswered[repo.store.Submodule] ||
		slices.ContainsFunc(remotes, func(m finding.Remote) bool { return m.Distrust == "" && !repo.usable(m) })
	if _, hasRemote := repo.remote(); repo.partial() && (doubt || !hasRemote) {
		repo.notSaved(repo.site, "it is a partial clone, and no remote is sure to have the objects that it lacks; its own work is in the bundle")
		return
	}
	if !doubt {
		return
	}
	for i := range remotes {
		remotes[i].Distrust = "it may not be there for restore"
	}
	repo.store.Remotes, repo.store.Elsewhere = remotes, nil
}

func (repo *repository) describeRemotes() []manifest.Remote {
	var all []manifest.Remote
	for _, m := range repo.store.Remotes {
		if !repo.usable(m) {
			continue
		}
		described := manifest.Remote{
			Name: manifest.Text(m.Name), URL: manifest.Text(repo.urls[m.Name]), Fetch: m.Distrust == "", DefaultBranch: manifest.Text(m.DefaultBranch),
		}
		if dir, local := manifest.LocalPath(repo.urls[m.Name]); local && repo.wipe != nil && !described.Fetch {
			if place := repo.wipe.repositoryAt(dir); place != "" {
				described.URL, described.Path = "", manifest.Text(place)
			}
		}
		all = append(all, described)
	}
	return all
}
