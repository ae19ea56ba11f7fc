package reading_test

import (
	"context"
	"slices"
	"testing"

	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/rules"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/probe"
)

func TestCleanComparesTheFilesOfJustTheWorktreesThatItMayRemove(t *testing.T) {
	w := gittest.New(t)
	other := w.Root + "/other"
	w.Sh(`git worktree add -q "$ROOT/other"`)
	for name, c := range map[string]struct{ named, want []string }{
		"the whole clone": {nil, []string{other, w.Tree}},
		"one worktree":    {[]string{w.Tree}, []string{w.Tree}},
	} {
		var compared []string
		watch := func(runner probe.Asker) probe.Asker {
			return probe.AskerFunc(func(ctx context.Context, questions []probe.Question) []probe.Answer {
				for _, q := range questions {
					if q.Op == probe.Recheck {
						compared = append(compared, q.Path)
					}
				}
				return runner.Ask(ctx, questions)
			})
		}
		_, _, err := reading.Clean(t.Context(), reading.Options{Dir: w.Clone, NoTranscript: true, Wrap: watch}, rules.Purpose{}, c.named...)
		slices.Sort(compared)
		if err != nil || !slices.Equal(compared, c.want) {
			t.Errorf("%s: the files of %q were compared, want %q: %v", name, compared, c.want, err)
		}
	}
}
