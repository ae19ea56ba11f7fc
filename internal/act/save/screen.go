package save

import (
	"context"
	"maps"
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

// A screening is what some commits would publish. Its keys are their ids.
type screening struct {
	// parents has those of each commit that the destination lacks.
	parents map[string][]string
	// held has what each brought that must not be published, and large the LFS objects that it brought.
	held  map[string][]finding.Withheld
	large map[string][]string
	// added has the files that each commit added, and brought its content that the destination lacks.
	added   map[string][]NewFile
	brought map[string][]*candidate
}

// screen looks at every commit that tips reach and the destination's refs do not, and at each file that it wrote.
func (s *store) screen(ctx context.Context, tips []string, refs map[string]string) (screening, error) {
	found := screening{
		parents: map[string][]string{}, held: map[string][]finding.Withheld{}, large: map[string][]string{},
		added: map[string][]NewFile{}, brought: map[string][]*candidate{},
	}
	published := slices.Collect(maps.Values(refs))
	tips = slices.DeleteFunc(slices.Clone(tips), func(tip string) bool { return slices.Contains(published, tip) })
	if len(tips) == 0 {
		return found, nil
	}
	span, err := s.spanOf(ctx, tips, refs)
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
	subjects, err := s.screenMessages(ctx, found, ids)
	if err != nil {
		return found, err
	}
	return found, s.screenWrites(ctx, found, span, ids, subjects)
}

// screenForPlan screens what a destination lacks. The reading knows the repository that a remote
// fetches from. If its push URL leads to another, such as a fork that is behind, that one is asked.
func (s *store) screenForPlan(ctx context.Context, tips []string, d *destination) (screening, error) {
	if d.Remote == "" || d.readFrom == d.Remote {
		return s.screen(ctx, tips, d.Has)
	}
	refs, err := s.listRefs(ctx, d)
	if err != nil {
		return screening{}, err
	}
	return s.screen(ctx, tips, refs)
}

// spanOf returns the revisions that stand for what tips reach and the destination's refs do not.
func (s *store) spanOf(ctx context.Context, tips []string, refs map[string]string) ([]string, error) {
	span := slices.Clone(tips)
	objects, err := s.git.Describe(ctx, slices.Sorted(maps.Values(refs)))
	for _, object := range objects {
		if object.Type == "commit" { // a commit that is not here cannot be named
			span = append(span, "^"+object.ID)
		}
	}
	for _, id := range s.shallow {
		span = append(span, "^"+id)
	}
	return span, err
}

// screenMessages scans the commits themselves, and returns their subjects.
func (s *store) screenMessages(ctx context.Context, found screening, ids []string) (map[string]string, error) {
	subjects := map[string]string{}
	var failure error
	err := s.git.Read(ctx, ids, func(id string, text []byte) {
		subjects[id] = git.ParseCommit(string(text)).Subject
		message := s.screener.contents.get("", id)
		if message == nil {
			secrets, err := scan.Content("", strings.NewReader(string(text)))
			if err != nil {
				failure = err
				return
			}
			message = &content{id: id, secrets: secrets.KnownFormats()}
			s.screener.contents.put("", message)
		}
		if what := message.secrets.First(); what != "" {
			found.held[id] = append(found.held[id], finding.Withheld{Name: messageOf + words.Short(id), Why: likelySecret + "it holds " + what})
		}
	})
	if err != nil {
		return nil, err
	}
	return subjects, failure
}

// screenWrites judges the files that the commits wrote, but for content that the destination has.
func (s *store) screenWrites(ctx context.Context, found screening, span, commits []string, subjects map[string]string) error {
	objects, err := read(ctx, s.git, git.Call{Op: git.ListObjects, Input: git.Lines(span)}, parse.Lines)
	if err != nil {
		return err
	}
	outgoing := make(map[string]bool, len(objects))
	for _, line := range objects {
		id, _, _ := strings.Cut(line, " ")
		outgoing[id] = true
	}
	diffs, err := read(ctx, s.git, git.Call{Op: git.ListWrites, Input: git.Lines(commits)}, parse.Counted(len(commits), parse.Diffs))
	if err != nil {
		return err
	}
	origins, entryOf := found.stashParts(subjects)
	var batches []*batch
	for _, diff := range diffs {
		b := batchOf(diff, origins[diff.Commit], outgoing)
		around := entryOf[diff.Commit]
		if s.options.OnlyNew && origins[diff.Commit] == tracked {
			around = found.parents[diff.Commit][0]
			b.untrackNewFiles()
		}
		if around != "" {
			if err := s.surroundStashed(ctx, b, diff, around); err != nil {
				return err
			}
		}
		batches = append(batches, b)
	}
	if err := s.judge(ctx, batches...); err != nil {
		return err
	}
	for i, diff := range diffs {
		s.record(found, diff, batches[i])
	}
	return nil
}

// stashParts finds the commits that git stash made, by their shape, since a branch may point at one too:
//
//	HEAD ------- entry     the entry has the edits to tracked files,
//	    \       / /
//	     index ' /         its second parent the staged versions,
//	  untracked '          and its third, which has no parent, the untracked files.
//
// It returns the origin of the files in each, and the entry of each commit of untracked files.
func (found screening) stashParts(subjects map[string]string) (origins map[string]origin, entryOf map[string]string) {
	origins, entryOf = map[string]origin{}, map[string]string{}
	for id, parents := range found.parents {
		if len(parents) > 1 && len(found.parents[parents[1]]) == 1 && strings.HasPrefix(subjects[parents[1]], "index on ") {
			origins[id], origins[parents[1]] = tracked, tracked
		}
		if len(parents) == 3 && strings.HasPrefix(subjects[parents[2]], "untracked files on ") {
			origins[id], origins[parents[2]] = tracked, untracked
			entryOf[parents[2]] = id
		}
	}
	return origins, entryOf
}

func batchOf(diff parse.Diff, from origin, outgoing map[string]bool) *batch {
	b := &batch{}
	for _, write := range diff.Writes {
		before, after := blobOf(write.Before), blobOf(write.After)
		if write.After.ID == "" {
			b.moved = append(b.moved, &candidate{name: write.Path, id: before})
			continue
		}
		b.names = append(b.names, write.Path)
		if outgoing[after] {
			b.candidates = append(b.candidates, &candidate{name: write.Path, origin: from, id: after, before: before})
		}
	}
	if from == committed {
		b.moved = nil // they matter only for random strings
	}
	return b
}

// untrackNewFiles is for a stash entry under --since, where a file that was only staged counts as untracked.
func (b *batch) untrackNewFiles() {
	for _, c := range b.candidates {
		if c.before == "" {
			c.origin = untracked
		}
	}
}

// surroundStashed tells the batch of a stash entry's untracked files what was tracked and what was ignored then.
// Around is the commit that has the tracked files.
func (s *store) surroundStashed(ctx context.Context, b *batch, diff parse.Diff, around string) error {
	files, err := s.filesAround(ctx, around, b.names)
	if err != nil {
		return err
	}
	b.project = secret.NewProject(slices.Collect(maps.Keys(files)), b.names)
	b.established = directoriesOf(files)
	for _, write := range diff.Writes {
		files[write.Path] = write.After
	}
	rules := rulesAmong(files)
	b.whyIgnored = func(ctx context.Context, names []string) (map[string]string, error) {
		return s.whyIgnoredInStash(ctx, rules, names)
	}
	return nil
}

// record adds one commit's judged batch to a screening.
func (s *store) record(found screening, diff parse.Diff, b *batch) {
	byName := map[string]*candidate{}
	for _, c := range b.candidates {
		byName[c.name] = c
		if c.why != "" {
			found.held[diff.Commit] = append(found.held[diff.Commit], c.withheld())
			continue
		}
		found.brought[diff.Commit] = append(found.brought[diff.Commit], c)
		if c.content.lfsObject != "" {
			found.large[diff.Commit] = append(found.large[diff.Commit], c.content.lfsObject)
		}
	}
	for _, write := range diff.Writes {
		if write.Before.ID == "" && write.After.ID != "" {
			file := s.options.newFile(write.Path, byName[write.Path])
			file.Commit = diff.Commit
			found.added[diff.Commit] = append(found.added[diff.Commit], file)
		}
	}
}

// withheld returns what must not be published in all that a tip would take along.
func (found screening) withheld(tip string) []finding.Withheld {
	return distinct(gather(found, found.held, tip))
}

// distinct sorts files by name, and keeps one cause for each.
func distinct(all []finding.Withheld) []finding.Withheld {
	slices.SortStableFunc(all, func(a, b finding.Withheld) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(all, func(a, b finding.Withheld) bool { return a.Name == b.Name })
}

// reached returns a tip and the screened commits that it reaches, with the parents at which the screening stopped.
func (found screening) reached(tip string) []string {
	all, seen := []string{tip}, map[string]bool{tip: true}
	for i := 0; i < len(all); i++ {
		for _, parent := range found.parents[all[i]] {
			if !seen[parent] {
				seen[parent] = true
				all = append(all, parent)
			}
		}
	}
	return all
}

// gather joins the lists of all the screened commits that a tip reaches.
func gather[T any](found screening, lists map[string][]T, tip string) []T {
	if len(lists) == 0 {
		return nil
	}
	var all []T
	for _, id := range found.reached(tip) {
		all = append(all, lists[id]...)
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
