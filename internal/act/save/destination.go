package save

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/secret"
	"github.com/converge-gate/converge-gate/internal/words"
)

// A destination is a place to push to, with the jobs that go there.
type destination struct {
	finding.Destination
	// pushTo is its name or its real URL, and readFrom the same for the repository that a push reaches.
	pushTo, readFrom string
	// urls are printable, and have no credentials.
	urls []string
	jobs []*job
}

// destinationFor returns the store's destination for a holding's.
func (s *store) destinationFor(ctx context.Context, where finding.Destination) (*destination, error) {
	if where.Remote == "" && where.URL == "" {
		return nil, errors.New("there is no remote to push it to: add one that lies outside the clone, with git remote add")
	}
	for _, d := range s.destinations {
		if d.Remote == where.Remote && d.URL == where.URL {
			return d, nil
		}
	}
	d := &destination{Destination: where}
	urls, err := s.resolve(ctx, d)
	if err != nil {
		return nil, err
	}
	for _, url := range urls {
		d.urls = append(d.urls, words.Name(secret.RedactURL(url)))
	}
	s.destinations = append(s.destinations, d)
	return d, nil
}

// resolve fills in how to reach a destination, and returns the URLs that a push goes to.
func (s *store) resolve(ctx context.Context, d *destination) (urls []string, err error) {
	if d.Remote == "" {
		d.pushTo = d.URL
		if d.Setting != "" {
			d.pushTo, err = s.git.Text(ctx, git.Call{Op: git.ReadSetting, Values: []string{d.Setting}})
		}
		d.readFrom = d.pushTo
		return []string{d.pushTo}, err
	}
	fetched, err := s.git.Text(ctx, git.Call{Op: git.FetchURL, Remote: d.Remote})
	if err != nil {
		return nil, err
	}
	pushed, err := s.git.Text(ctx, git.Call{Op: git.PushURLs, Remote: d.Remote})
	urls = strings.Split(pushed, "\n")
	d.pushTo, d.readFrom = d.Remote, d.Remote
	if !slices.Contains(urls, fetched) {
		d.readFrom = urls[0]
	}
	return urls, err
}

// branchFor names a checkpoint. No branch can lie under another, so one named checkpoint is in the way.
func (d *destination) branchFor(clone, leaf string) string {
	if _, taken := d.Has["checkpoint"]; taken {
		return "checkpoint-" + clone + "-" + leaf
	}
	return "checkpoint/" + clone + "/" + leaf
}

// listBranches returns the commit of each branch that the destination has now.
func (s *store) listBranches(ctx context.Context, d *destination) (map[string]string, error) {
	var out strings.Builder
	if err := s.git.Run(ctx, git.Call{Op: git.ListBranches, Remote: d.readFrom, Output: &out}); err != nil {
		return nil, err
	}
	refs, err := parse.RemoteRefs(out.String())
	now := map[string]string{}
	for _, ref := range refs {
		now[strings.TrimPrefix(ref.Name, "refs/heads/")] = ref.ID
	}
	return now, err
}

// published returns the commits of a destination's branches that are here.
func (s *store) published(ctx context.Context, branches map[string]string) ([]string, error) {
	objects, err := s.git.Describe(ctx, slices.Sorted(maps.Values(branches)))
	var here []string
	for _, object := range objects {
		if object.Type == "commit" {
			here = append(here, object.ID)
		}
	}
	return here, err
}
