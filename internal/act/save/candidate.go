package save

import (
	"context"
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/secret"
)

// This file has the one screening that every file goes through, whether it is on disk, staged, stashed or committed.

// largestFile is the size of the largest file that is pushed by default. Forges warn about larger files, or refuse them.
const largestFile = 50 << 20

const (
	tooLarge = "over 50 MiB"
	// likelySecret starts each cause that only an --include with the file's exact path overrules.
	likelySecret = "likely secret: "
)

// An origin says how far the person has gone in showing a file to git. The less far, the more tests the file must pass.
type origin int

const (
	committed origin = iota
	// tracked is a staged version, or an edit to a tracked file, also in a stash entry.
	tracked
	untracked
)

// A candidate is one version of a file that would be pushed.
type candidate struct {
	name   string
	origin origin
	// file is its real path if it is on disk. Otherwise id is its blob.
	file, id string
	size     int64
	// before is the blob of its committed version, if there is one.
	before string
	// filtered is set if it goes through a clean filter other than Git LFS, which may encrypt it.
	filtered bool

	// content is set once it has been read.
	content *content
	// why says why it must stay here. It is empty while nothing objects.
	why string
	// under is the directory that stands for it in the plan, such as "env/", if it stays with all the files there.
	under string
}

// awaitsFilter reports whether a candidate is a file whose filter may yet encrypt it. A plan runs no filter.
func (c *candidate) awaitsFilter() bool { return c.filtered && c.file != "" }

// withheld names a candidate that stays.
func (c *candidate) withheld() finding.Withheld {
	if c.under != "" {
		return finding.Withheld{Name: c.under, Why: c.why}
	}
	return finding.Withheld{Name: c.name, Why: c.why}
}

// A batch is the candidates of one working tree or one commit, with what surrounds them.
type batch struct {
	candidates []*candidate
	// names are all the paths that it adds or changes, also those that need no screening.
	names []string
	// top is the real path of the working tree. It is empty for a commit.
	top string
	// project is set if any candidate may be untracked.
	project secret.Project
	// established are the directories that had committed files before. No tool made those.
	established map[string]bool
	// moved are committed versions from which lines may have been moved, such as those of the files that it deletes.
	moved []*candidate
	// whyIgnored finds the untracked names that must stay because some rule ignores or hides them, each with its cause.
	whyIgnored func(ctx context.Context, names []string) (map[string]string, error)
}

// open returns the candidates that nothing has objected to.
func (b *batch) open() []*candidate {
	return slices.DeleteFunc(slices.Clone(b.candidates), func(c *candidate) bool { return c.why != "" })
}

// judge gives each candidate that must stay its cause. The tests that read nothing come first.
func (s *store) judge(ctx context.Context, batches ...*batch) error {
	var all []*candidate
	for _, b := range batches {
		all = append(all, b.candidates...)
	}
	present, err := s.measure(ctx, all)
	if err != nil {
		return err
	}
	var unread []*candidate
	for _, b := range batches {
		if err := s.judgeNames(ctx, b); err != nil {
			return err
		}
		unread = append(unread, b.open()...)
	}
	if err := s.readAll(ctx, unread, present); err != nil {
		return err
	}
	if err := s.judgeSecrets(ctx, batches, present); err != nil {
		return err
	}
	for _, b := range batches {
		for _, c := range b.open() {
			if c.origin == untracked && !s.options.includes(c.name) {
				c.why = b.project.NotSource(c.name, c.content.text)
			}
		}
	}
	return ctx.Err()
}

// judgeNames applies the tests that need only a file's path and size.
func (s *store) judgeNames(ctx context.Context, b *batch) error {
	outputs := newOutputFinder(b)
	var fresh []*candidate
	for _, c := range b.open() {
		kind := secret.ByName(c.name)
		included := s.options.includes(c.name)
		var output string
		if !included && c.origin != committed && c.before == "" {
			output = outputs.around(c)
		}
		switch {
		case s.options.namesExactly(c.name):
		case output != "" && c.origin == untracked:
			c.why, c.under = inOutput, output+"/"
		case kind != "":
			c.why = likelySecret + kind
		case included:
		case output != "":
			c.why = inOutput
		case c.size > largestFile:
			c.why = tooLarge
		case c.origin == untracked:
			fresh = append(fresh, c)
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	fresh = b.holdBulk(fresh)
	var names []string
	for _, c := range fresh {
		names = append(names, c.name)
	}
	ignored, err := b.whyIgnored(ctx, names)
	for _, c := range fresh {
		c.why = ignored[c.name]
		if c.why == "" && c.size > secret.LargestSource {
			c.why = b.project.NotSource(c.name, secret.Text{})
		}
	}
	return err
}
