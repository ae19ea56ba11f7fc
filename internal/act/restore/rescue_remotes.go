package restore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/manifest"
	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/secret"
	"github.com/converge-gate/converge-gate/internal/words"
)

// A contact is a remote that restore may fetch from.
type contact struct {
	// remote is its name in the repository, or else its URL. The url is for showing.
	remote, url string
}

// prepare checks the names that the engine does not see, reads the bundle's header, and chooses the
// remotes to contact. The clone is zero if the repository is to be made.
func (repo *rescued) prepare(ctx context.Context, existing clone) error {
	if err := repo.check(); err != nil {
		return err
	}
	if repo.Bundle != "" {
		b, err := repo.files.openBundle(repo.Bundle)
		if err != nil {
			return err
		}
		_ = b.Close() // it was only read
		repo.prerequisites = b.prerequisites
	}
	if existing.commonDir != "" {
		return repo.chooseContactsIn(ctx, existing)
	}
	for _, m := range repo.Remotes {
		// Git LFS asks origin for an object that is missing, even if no fetch is planned.
		if m.Fetch || m.Name == "origin" && m.URL != "" {
			repo.contacts = append(repo.contacts, contact{string(m.Name), string(m.URL)})
		}
	}
	return nil
}

func isValidName(name manifest.Text) bool {
	return !refusedInRef().MatchString(string(name)) && words.Printable(string(name))
}

func isRefUnder(name manifest.Text, prefixes ...string) bool {
	return isValidName(name) && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(string(name), prefix) })
}

func (repo *rescued) check() error {
	refuse := func(what string, name manifest.Text) error {
		return fmt.Errorf("it has %s that is not safe to use: %s", what, words.Name(secret.RedactURL(string(name))))
	}
	named := map[manifest.Text]bool{}
	for _, m := range repo.Remotes {
		switch {
		case !isValidName(m.Name) || named[m.Name]:
			return refuse("a remote's name", m.Name)
		case (m.URL != "" || m.Fetch) && !manifest.UsableURL(string(m.URL)):
			return refuse("a URL", m.URL)
		}
		named[m.Name] = true
	}
	for _, ref := range repo.Fetched {
		if !isRefUnder(ref.Name, tagPrefix, "refs/remotes/") || !parse.IsID(ref.Object) {
			return refuse("a ref", ref.Name)
		}
	}
	if i := slices.IndexFunc(repo.Shallow, func(id string) bool { return !parse.IsID(id) }); i >= 0 {
		return refuse("an object id", manifest.Text(repo.Shallow[i]))
	}
	switch {
	case repo.BareHead != "" && !isRefUnder(repo.BareHead, branchPrefix):
		return refuse("a ref", repo.BareHead)
	case repo.Clean != nil && !parse.IsID(repo.Clean.Head):
		return refuse("an object id", manifest.Text(repo.Clean.Head))
	case repo.ObjectFormat != "sha1" && repo.ObjectFormat != "sha256":
		return refuse("an object format", manifest.Text(repo.ObjectFormat))
	}
	return nil
}

// chooseContactsIn contacts nobody if the clone has all that the bundle builds on. Otherwise the clone's
// own origin comes first, since the user has chosen it and has credentials for it.
func (repo *rescued) chooseContactsIn(ctx context.Context, existing clone) error {
	if existing.objectFormat != repo.ObjectFormat {
		return fmt.Errorf("its object ids are %s, and those of this repository are %s", repo.ObjectFormat, existing.objectFormat)
	}
	missing, err := missingOf(ctx, existing.git, repo.prerequisites)
	if err != nil || len(missing) == 0 {
		return err
	}
	origin, err := existing.git.Text(ctx, git.Call{Op: git.FetchURL, Remote: "origin"})
	if err == nil {
		repo.contacts = append(repo.contacts, contact{"origin", secret.RedactURL(origin)})
	}
	for _, m := range repo.Remotes {
		if m.Fetch && string(m.URL) != origin {
			repo.contacts = append(repo.contacts, contact{string(m.URL), string(m.URL)})
		}
	}
	return nil
}

// configure gives a new repository its remotes, the upstreams of its branches and its info/exclude, and makes it bare if it was.
// No other setting comes from a rescue, since many can name a program.
func (repo *rescued) configure(ctx context.Context, made clone) error {
	var settings [][]string
	isRemote := map[manifest.Text]bool{".": true}
	for _, m := range repo.Remotes {
		url := string(m.URL)
		if other := repo.rescue.placed[string(m.Path)]; other != "" && url == "" {
			url = path.Join(repo.rescue.dir, other)
		}
		if url != "" {
			section := "remote." + string(m.Name)
			settings = append(settings, []string{section + ".url", url}, []string{section + ".fetch", refspecOf(m)})
			isRemote[m.Name] = true
		}
	}
	for _, ref := range repo.Refs {
		if isRefUnder(ref.Name, branchPrefix) && isRemote[ref.Remote] && isRefUnder(ref.Merge, "refs/") {
			section := "branch." + strings.TrimPrefix(string(ref.Name), branchPrefix)
			settings = append(settings, []string{section + ".remote", string(ref.Remote)}, []string{section + ".merge", string(ref.Merge)})
		}
	}
	if repo.BareHead != "" {
		// The git directory stays at app.git/.git, where git finds it too. So no working tree that is
		// restored under app.git can land among its hooks.
		settings = append(settings, []string{"core.bare", "true"})
		if err := made.git.Run(ctx, git.Call{Op: git.SetSymbolicRef, Values: []string{"HEAD", string(repo.BareHead)}}); err != nil {
			return err
		}
	}
	for _, setting := range settings {
		if err := made.git.Run(ctx, git.Call{Op: git.SetConfigValue, Values: setting}); err != nil {
			return err
		}
	}
	if repo.Exclude == "" {
		return nil
	}
	if err := os.MkdirAll(made.commonDir+"/info", 0o777); err != nil {
		return err
	}
	return os.WriteFile(made.commonDir+"/info/exclude", []byte(repo.Exclude), 0o666)
}

func refspecOf(m manifest.Remote) string {
	return "+refs/heads/*:refs/remotes/" + string(m.Name) + "/*"
}

// fetchBranches is the part of git clone that uses the network. It returns the failures, which
// matter only if the bundle turns out to need what those remotes have.
func (repo *rescued) fetchBranches(ctx context.Context, made git.Repository) (failures error) {
	for _, m := range repo.Remotes {
		if m.Fetch {
			failures = errors.Join(failures, made.Run(ctx, git.Call{Op: git.FetchBranches, Remote: string(m.Name), Revisions: []string{refspecOf(m)}}))
		}
	}
	return failures
}

// addFetchedRefs gives a new repository its tags, the tracking refs that no fetch brought, and each remote's HEAD.
func (repo *rescued) addFetchedRefs(ctx context.Context, made git.Repository) error {
	names := newRefNames()
	if err := names.read(ctx, made); err != nil {
		return err
	}
	var creations []string
	for _, ref := range repo.Fetched {
		if name := string(ref.Name); names.objects[name] == "" {
			creations = append(creations, "create "+name+" "+ref.Object)
			names.add(name, ref.Object)
		}
	}
	if err := made.Run(ctx, git.Call{Op: git.SwapRefs, Values: []string{reflogMessage}, Input: git.Lines(creations)}); err != nil {
		return err
	}
	for _, m := range repo.Remotes {
		home := "refs/remotes/" + string(m.Name) + "/"
		target := home + string(m.DefaultBranch)
		if names.objects[target] == "" || names.objects[home+"HEAD"] != "" {
			continue
		}
		if err := made.Run(ctx, git.Call{Op: git.SetSymbolicRef, Values: []string{home + "HEAD", target}}); err != nil {
			return err
		}
	}
	return nil
}
