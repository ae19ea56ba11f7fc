package save

import (
	"context"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/secret"
	"github.com/converge-gate/converge-gate/internal/secret/scan"
	"github.com/converge-gate/converge-gate/internal/words"
)

// messageOf starts the name that stands for a commit's message among files.
const messageOf = "the message of "

// A screening is what some commits would publish.
type screening struct {
	// parents has those of each commit that the destination lacks.
	parents map[string][]string
	// held has what each commit brought that must not be published, and large the LFS objects that it brought.
	held  map[string][]finding.Withheld
	large map[string][]string
}

// screen looks at every commit that tips reach and the destination's branches do not, and at each file that it wrote.
func (s *store) screen(ctx context.Context, tips []string, branches map[string]string) (screening, error) {
	found := screening{parents: map[string][]string{}, held: map[string][]finding.Withheld{}, large: map[string][]string{}}
	if len(tips) == 0 {
		return found, nil
	}
	span, err := s.spanOf(ctx, tips, branches)
	if err != nil {
		return found, err
	}
	commits, err := read(ctx, s.git, git.Call{Op: git.ListHistory, Input: git.Lines(span)}, parse.History)
	if err != nil || len(commits) == 0 {
		return found, err
	}
	var ids []string
	for _, c := range commits {
		found.parents[c.ID] = c.Parents
		ids = append(ids, c.ID)
	}
	diffs, err := s.newWrites(ctx, span, ids)
	if err != nil {
		return found, err
	}
	for _, diff := range diffs {
		for _, write := range diff.Writes {
			ids = append(ids, write.After.ID)
		}
	}
	now, err := s.scanObjects(ctx, ids)
	if err != nil {
		return found, err
	}
	var earlier []string
	for _, diff := range diffs {
		for _, write := range diff.Writes {
			if len(now.secrets[write.After.ID]) > 0 && write.Before.ID != "" {
				earlier = append(earlier, write.Before.ID)
			}
		}
	}
	before, err := s.scanObjects(ctx, earlier)
	for _, diff := range diffs {
		found.judge(diff, now, before, s.options)
	}
	return found, err
}

// spanOf returns the revisions that stand for what tips reach and the destination's branches do not.
func (s *store) spanOf(ctx context.Context, tips []string, branches map[string]string) ([]string, error) {
	published, err := s.published(ctx, branches)
	span := slices.Clone(tips)
	for _, id := range slices.Concat(published, s.shallow) {
		span = append(span, "^"+id)
	}
	return span, err
}

// newWrites returns what each commit wrote, but for deletions, submodules, and content that the destination has.
func (s *store) newWrites(ctx context.Context, span, commits []string) ([]parse.Diff, error) {
	objects, err := read(ctx, s.git, git.Call{Op: git.ListObjects, Input: git.Lines(span)}, parse.Lines)
	if err != nil {
		return nil, err
	}
	outgoing := make(map[string]bool, len(objects))
	for _, line := range objects {
		id, _, _ := strings.Cut(line, " ")
		outgoing[id] = true
	}
	diffs, err := read(ctx, s.git, git.Call{Op: git.ListWrites, Input: git.Lines(commits)}, parse.Counted(len(commits), parse.Diffs))
	for i := range diffs {
		diffs[i].Writes = slices.DeleteFunc(diffs[i].Writes, func(w parse.Write) bool {
			return !outgoing[w.After.ID] || w.After.Mode == parse.GitlinkMode
		})
	}
	return diffs, err
}

func (found screening) judge(diff parse.Diff, now, before scanned, o Options) {
	hold := func(name, why string) {
		if why != "" {
			found.held[diff.Commit] = append(found.held[diff.Commit], finding.Withheld{Name: name, Why: why})
		}
	}
	hold(messageOf+words.Short(diff.Commit), newSecret(now.secrets[diff.Commit], nil))
	for _, write := range diff.Writes {
		if oid := now.pointers[write.After.ID]; oid != "" {
			found.large[diff.Commit] = append(found.large[diff.Commit], oid)
		}
		switch kind := secret.ByName(write.Path); {
		case o.includes(write.Path):
		case kind != "":
			hold(write.Path, finding.LikelySecret+kind)
		default:
			hold(write.Path, newSecret(now.secrets[write.After.ID], before.secrets[write.Before.ID]))
		}
	}
}

// withheld returns what must not be published in all that a tip would take along.
func (found screening) withheld(tip string) []finding.Withheld {
	all := gather(found, found.held, tip)
	slices.SortStableFunc(all, func(a, b finding.Withheld) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(all, func(a, b finding.Withheld) bool { return a.Name == b.Name })
}

// gather joins the lists of all the screened commits that a tip reaches.
func gather[T any](found screening, lists map[string][]T, tip string) []T {
	if len(lists) == 0 {
		return nil
	}
	var all []T
	seen := map[string]bool{}
	for queue := []string{tip}; len(queue) > 0; queue = queue[1:] {
		if id := queue[0]; !seen[id] {
			seen[id] = true
			all = append(all, lists[id]...)
			queue = append(queue, found.parents[id]...)
		}
	}
	return all
}

// read parses a command's whole output.
func read[T any](ctx context.Context, repo git.Repository, call git.Call, parse func(string) (T, error)) (value T, err error) {
	var out strings.Builder
	call.Output = &out
	if err := repo.Run(ctx, call); err != nil {
		return value, err
	}
	return parse(out.String())
}

// newSecret says why content must stay here, if it has a secret that its earlier version lacks. Otherwise it returns "".
func newSecret(found, earlier scan.Secrets) string {
	if what := found.Without(earlier).First(); what != "" {
		return finding.LikelySecret + "it holds " + what
	}
	return ""
}
