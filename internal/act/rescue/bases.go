package rescue

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
)

// remote returns the remote whose fresh clone the bundle is made for.
func (repo *repository) remote() (finding.Remote, bool) {
	i := slices.IndexFunc(repo.store.Remotes, func(m finding.Remote) bool { return m.Distrust == "" })
	if i < 0 {
		return finding.Remote{}, false
	}
	return repo.store.Remotes[i], true
}

// A basis is what a bundle leaves to the remote.
type basis struct {
	commits []string
	// lasting is set when every fresh clone has them.
	lasting bool
	// wide is set when some may be on other remotes only.
	wide bool
	// promised lets objects be missing, since a partial clone's remote has them.
	promised bool
}

// bases returns what to build on, in the order to try. The default branch is
// best: any other may be deleted or rewritten before the bundle is needed. All
// that the remotes are known to have is the way out when that takes too much
// room, or objects that a partial clone lacks.
func (repo *repository) bases(ctx context.Context) ([]basis, error) {
	m, ok := repo.remote()
	if !ok {
		return []basis{{promised: repo.partial()}}, nil
	}
	elsewhere := map[string]bool{}
	for _, id := range repo.store.Elsewhere {
		elsewhere[id] = true
	}
	home := "refs/remotes/" + m.Name + "/"
	var branches []string
	for _, name := range slices.Sorted(maps.Keys(repo.checkoutRefs)) {
		if id := repo.checkoutRefs[name].ID; strings.HasPrefix(name, home) && elsewhere[id] {
			branches = append(branches, id)
		}
	}
	first := basis{commits: branches}
	if id := repo.checkoutRefs[home+m.DefaultBranch].ID; elsewhere[id] {
		first = basis{commits: []string{id}, lasting: len(repo.shallow) == 0}
	}
	// Nothing is gained by carrying a branch's shallow commit, whose parents are on the
	// same branch. Any other is carried: the merge commit of a pull request is on no
	// branch and is soon replaced, while its parents last.
	if len(repo.shallow) > 0 && len(branches) > 0 {
		out, err := repo.git.Text(ctx, git.Call{Op: git.ListRoots, Input: git.Lines(branches)})
		if err != nil {
			return nil, refusal(err.Error())
		}
		first.commits = slices.Concat(first.commits, strings.Fields(out))
	}
	last := basis{commits: slices.Concat(repo.store.Elsewhere, repo.shallow), wide: true, promised: repo.partial()}
	return []basis{first, last}, nil
}

func (repo *repository) partial() bool {
	return repo.config.Get("extensions", "", "partialclone") != "" ||
		slices.ContainsFunc(repo.config.Subsections("remote"), func(name string) bool { return repo.config.Bool("remote", name, "promisor") })
}
