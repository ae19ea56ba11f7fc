package save

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/checkpoint"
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
	// realURLs are where a push goes. urls are the same, printable and without credentials.
	realURLs, urls []string
	jobs           []*job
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
	d.realURLs = urls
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
	pushed, err := s.git.Text(ctx, git.Call{Op: git.PushURLs, Remote: d.Remote})
	urls = strings.Split(pushed, "\n")
	d.pushTo, d.readFrom = d.Remote, d.Remote
	mayDiffer := slices.ContainsFunc(s.config, func(c parse.Setting) bool { return c.Key == "pushurl" || c.Key == "pushinsteadof" })
	if err != nil || !mayDiffer {
		return urls, err
	}
	fetched, err := s.git.Text(ctx, git.Call{Op: git.FetchURL, Remote: d.Remote})
	if !slices.Contains(urls, fetched) {
		d.readFrom = urls[0]
	}
	return urls, err
}

// address says under which name a job's checkpoint goes to a destination.
func (s *store) address(ctx context.Context, j *job, d *destination) error {
	name := checkpoint.Name{Clone: s.cloneName(), Leaf: j.holding.Saving.Leaf}
	j.Remote, j.URLs, j.Ref, j.Status = words.Name(d.Remote), d.urls, name.Ref(), Planned
	if s.options.Branches {
		_, inTheWay := d.Has["checkpoint"]
		j.Branch = name.Branch(inTheWay)
		j.Ref = checkpoint.Full(j.Branch)
	}
	j.AddsRefspec = words.Escape(s.missingRefspec(d, j.Ref))
	if j.holding.Saving.TagObject != "" {
		return s.admitTag(ctx, j)
	}
	return nil
}

// previous returns a job's last checkpoint among the branches and checkpoints of a destination, or "".
func (j *job) previous(refs map[string]string) string {
	name, _ := checkpoint.Short(j.Ref)
	return refs[name]
}

// listRefs returns the branches and checkpoints that the destination has now, in the form of its Has.
func (s *store) listRefs(ctx context.Context, d *destination) (map[string]string, error) {
	if s.options.AtOnce && d.Listed != nil && d.readFrom == d.Remote {
		return d.Listed, nil
	}
	refs, err := read(ctx, s.git, git.Call{Op: git.ListDestination, Remote: d.readFrom}, parse.RemoteRefs)
	now := map[string]string{}
	for _, ref := range refs {
		if name, ok := checkpoint.Short(ref.Name); ok {
			now[name] = ref.ID
		}
	}
	return now, err
}
