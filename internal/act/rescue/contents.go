package rescue

import (
	"context"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/words"
)

// contents are what a bundle of some refs must hold, and what it builds on.
type contents struct {
	// objects are lines of an id and perhaps a path, which helps git to find deltas.
	objects       []string
	prerequisites []string
	// shallow are the commits among the objects whose parents are not here.
	shallow []string
}

func objectID(line string) string {
	id, _, _ := strings.Cut(line, " ")
	return id
}

func (c contents) ids() []string {
	ids := make([]string, len(c.objects))
	for i, line := range c.objects {
		ids[i] = objectID(line)
	}
	return ids
}

// walk returns a [refusal] if an object is missing or damaged.
func (repo *repository) walk(ctx context.Context, refs []ref, b basis) (contents, error) {
	var input, peeled []string
	for _, r := range refs {
		input = append(input, r.Object)
		peeled = append(peeled, r.Object+"^{}")
	}
	// A tip that the basis reaches is in neither the list nor its boundary.
	tips, err := repo.git.Describe(ctx, peeled)
	if err != nil {
		return contents{}, refusal(err.Error())
	}
	for _, id := range b.commits {
		input = append(input, "^"+id)
	}
	out, err := repo.git.Text(ctx, git.Call{Op: git.ListObjects, Input: git.Lines(input)})
	if err != nil {
		return contents{}, refusal(err.Error())
	}
	var c contents
	carried := map[string]bool{}
	for line := range strings.SplitSeq(out, "\n") {
		switch {
		case line == "", line[0] == '?' && b.promised:
		case line[0] == '?':
			return contents{}, refusal("object " + words.Short(line[1:]) + " is missing")
		case line[0] == '-':
			c.prerequisites = append(c.prerequisites, objectID(line[1:]))
		default:
			c.objects, carried[objectID(line)] = append(c.objects, line), true
		}
	}
	for _, tip := range tips {
		if tip.Type == "" {
			return contents{}, refusal("object " + words.Short(tip.ID) + " is missing")
		}
		if tip.Type == "commit" && !carried[tip.ID] {
			c.prerequisites = append(c.prerequisites, tip.ID)
		}
	}
	if err := repo.crossShallow(ctx, &c, carried); err != nil {
		return contents{}, err
	}
	slices.Sort(c.prerequisites)
	c.prerequisites = slices.Compact(c.prerequisites)
	return c, nil
}

// crossShallow asks the remote for the parents of the shallow commits that are
// carried. With no remote to ask, the restored repository is shallow too.
func (repo *repository) crossShallow(ctx context.Context, c *contents, carried map[string]bool) error {
	_, hasRemote := repo.remote()
	for _, id := range repo.shallow {
		if !carried[id] {
			continue
		}
		found, err := repo.git.Commit(ctx, id)
		if err != nil {
			return refusal(err.Error())
		}
		lacking := slices.DeleteFunc(found.Parents, func(parent string) bool { return carried[parent] })
		if hasRemote {
			c.prerequisites = append(c.prerequisites, lacking...)
		} else if len(lacking) > 0 {
			c.shallow = append(c.shallow, id)
		}
	}
	return nil
}

// dropDamaged lists the refs that cannot be packed, so that they do not cost the others.
func (repo *repository) dropDamaged(ctx context.Context, b basis) {
	lost := map[*tree]bool{}
	repo.refs = slices.DeleteFunc(repo.refs, func(r ref) bool {
		c, err := repo.walk(ctx, []ref{r}, b)
		if err == nil { // a walk does not read the blobs
			err = repo.git.Run(ctx, git.Call{Op: git.TryPack, Input: git.Lines(c.objects)})
		}
		if err != nil {
			repo.notSaved(r.Site, r.Describe()+": "+err.Error())
			if r.tree != nil {
				r.tree.forget(r.name)
				lost[r.tree] = lost[r.tree] || r.Kind == Worktree
			}
		}
		return err != nil
	})
	for i, r := range repo.refs {
		if lost[r.tree] {
			repo.refs[i].RestoredTo = ""
		}
	}
}

// forget keeps a ref that was dropped out of the commands.
func (t *tree) forget(name string) {
	for _, made := range []*string{&t.files, &t.staged, &t.conflicts} {
		if *made == name {
			*made = ""
		}
	}
}
