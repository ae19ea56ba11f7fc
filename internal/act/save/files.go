package save

import (
	"cmp"
	"context"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/secret/scan"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
)

// filterTrouble starts the cause for a file that would not go through its filter. Nothing lets
// such a file through, since the filter may be what encrypts it.
const filterTrouble = "its filter "

// A workingTree is the uncommitted files of one job.
type workingTree struct {
	git     git.Repository
	head    string
	changes []finding.Change
	// filters has the driver of each path that has one.
	filters map[string]string
	// carried has the previous checkpoint's version of each path that goes into the next as it is there.
	carried map[string]parse.Content
}

// planFiles settles which files go into a job's checkpoint, and reports whether any does.
func (s *store) planFiles(ctx context.Context, j *job, d *destination) bool {
	h := j.holding
	w := &workingTree{
		git:  git.Repository{Runner: s.options.Git, GitDir: h.GitDir, WorkTree: h.Directory},
		head: h.Commit, filters: map[string]string{}, changes: slices.Clone(h.Saving.Changes),
	}
	if err := s.screenFiles(ctx, w); err != nil {
		s.stay(j, "its files could not be read: "+err.Error())
		return false
	}
	w.carryOver(ctx, j.previous(d.Has))
	var held []finding.Withheld
	needed := false
	for _, c := range w.changes {
		if c.Why != "" && !w.isCarried(c) {
			held = append(held, finding.Withheld{Name: c.Name, Why: c.Why})
		}
		if c.Savable() {
			j.Files = append(j.Files, words.Name(c.Name))
			needed = needed || c.AtRisk || c.Doubtful
		}
	}
	if len(held) > 0 {
		s.stay(j, "held back: "+finding.ListWithheld(held), held...)
	}
	j.files, j.Summary = w, w.summary()
	return needed
}

// summary calls deletions deletions.
func (w *workingTree) summary() string {
	var changed, deleted int
	for _, c := range w.changes {
		switch {
		case !c.Savable():
		case c.Deleted:
			deleted++
		default:
			changed++
		}
	}
	switch {
	case deleted == 0:
		return words.Count(changed, "file")
	case changed == 0:
		return words.Count(deleted, "deletion")
	}
	return words.Count(changed, "file") + " and " + words.Count(deleted, "deletion")
}

// screenFiles marks the changes that must stay, beyond those that the rules marked.
func (s *store) screenFiles(ctx context.Context, w *workingTree) error {
	w.openDirectories(s.options)
	for i, c := range w.changes {
		if s.options.includes(c.Name) && !strings.HasSuffix(c.Name, "/") {
			w.changes[i].Why, w.changes[i].WhyStaged = "", ""
		}
	}
	if err := w.findFilters(ctx); err != nil {
		return err
	}
	return s.scanChanges(ctx, w)
}

// openDirectories takes the files that are let through out of a directory that is held back as a whole.
func (w *workingTree) openDirectories(o Options) {
	var opened []finding.Change
	for _, c := range w.changes {
		rest := len(c.Under)
		for _, name := range c.Under {
			if o.includes(name) {
				opened = append(opened, finding.Change{Name: name, OnDisk: true, AtRisk: c.AtRisk})
				rest--
			}
		}
		if rest > 0 || len(c.Under) == 0 {
			opened = append(opened, c)
		}
	}
	w.changes = opened
}

// findFilters notes each file's filter, and holds back a file whose filter is not configured.
func (w *workingTree) findFilters(ctx context.Context) error {
	var open []*finding.Change
	var names []string
	for i, c := range w.changes {
		if c.Savable() && !c.Deleted {
			open, names = append(open, &w.changes[i]), append(names, c.Name)
		}
	}
	if len(names) == 0 {
		return nil
	}
	config, err := readConfig(ctx, w.git) // a working tree may have settings of its own
	if err != nil {
		return err
	}
	q := probe.Question{Op: probe.Attributes, Input: string(probe.ListOf(names...)), Filters: probe.ListOf(config.Subsections("filter")...)}
	drivers, err := ask(ctx, w.git, q, parse.Counted(len(names), parse.Attributes))
	if err != nil {
		return err
	}
	for i, driver := range drivers {
		switch c := open[i]; {
		case slices.Contains([]string{"unspecified", "unset", "set", ""}, driver):
		case config.Get("filter", driver, "clean")+config.Get("filter", driver, "process") != "":
			w.filters[c.Name] = driver
		default:
			c.Why = filterTrouble + words.Name(driver) + " is not configured, and may be what encrypts it"
			c.WhyStaged = c.Why
		}
	}
	return nil
}

// scanChanges holds back the files, and the staged versions, that have a secret which HEAD's version lacks.
func (s *store) scanChanges(ctx context.Context, w *workingTree) error {
	var open []*finding.Change
	var staged []string
	for i, c := range w.changes {
		if !c.Savable() || s.options.includes(c.Name) {
			continue
		}
		open = append(open, &w.changes[i])
		for _, version := range c.Staged {
			if version.ID != "" && version.Mode != parse.GitlinkMode {
				staged = append(staged, version.ID)
			}
		}
	}
	inBlob, err := s.scanObjects(ctx, staged)
	if err != nil {
		return err
	}
	for _, c := range open {
		inFile, inIndex := scan.Secrets{}, scan.Secrets{}
		if c.OnDisk && c.Why == "" {
			inFile, c.Why = s.scanFile(ctx, w.git.WorkTree+"/"+c.Name)
		}
		for _, version := range c.Staged {
			maps.Copy(inIndex, inBlob.secrets[version.ID])
		}
		if len(inFile)+len(inIndex) == 0 {
			continue
		}
		inHead, err := s.scanHead(ctx, w, c.Name)
		if err != nil {
			return err
		}
		c.WhyStaged = cmp.Or(c.WhyStaged, newSecret(inIndex, inHead))
		c.Why = cmp.Or(c.Why, c.WhyStaged, newSecret(inFile, inHead))
	}
	return ctx.Err()
}

// scanFile returns the secrets of a working file, or why it cannot be saved.
func (s *store) scanFile(ctx context.Context, name string) (found scan.Secrets, why string) {
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() || ctx.Err() != nil {
		return nil, "" // a deletion, a symlink or a submodule
	}
	if info.Size() > finding.LargestFile {
		return nil, finding.TooLarge
	}
	f, err := os.Open(name)
	if err == nil {
		defer f.Close()
		found, err = scan.Content(name, io.LimitReader(f, finding.LargestFile))
	}
	if err != nil {
		return nil, "unreadable"
	}
	return found, ""
}

func (s *store) scanHead(ctx context.Context, w *workingTree, name string) (scan.Secrets, error) {
	versions, err := w.versionsIn(ctx, w.head, []string{name})
	id := versions[name].ID
	if err != nil || id == "" {
		return nil, err
	}
	found, err := s.scanObjects(ctx, []string{id})
	return found.secrets[id], err
}
