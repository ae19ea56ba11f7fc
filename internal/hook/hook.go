package hook

import (
	"context"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

const advice = `Before you stop, save this work with the commands above, or commit and push it in your own way.
If you were told not to commit or push, or the work is not yours, leave it and say so in your answer.
Do not delete or discard anything to pass this check. It will not block you a second time.`

// Answer judges the worktree in which the agent works. Anything short of a pass
// blocks once, and after that is only pointed out to the person.
func Answer(ctx context.Context, e Event, o gate.Options) (Response, error) {
	var reasons, notices, seen []string
	for _, o.Dir = range e.directories(o.Dir) {
		r, err := gate.Worktree(ctx, o)
		if err != nil {
			return Response{}, err
		}
		if r.Outcome == report.Converged || outsideGit(r) || slices.Contains(seen, where(r)) {
			continue
		}
		v := render.NewView(r)
		seen, notices = append(seen, where(r)), append(notices, "converge-gate: "+words.Name(where(r))+": "+v.Headline)
		// Without a repository there is nothing that the agent could commit to.
		if r.Repository.CommonDir != "" {
			var text strings.Builder
			if err := render.Text(&text, r, render.Style{}); err != nil {
				return Response{}, err
			}
			reasons = append(reasons, "converge-gate: "+text.String())
		}
	}
	if len(reasons) > 0 && e.mayBlock() {
		return e.block(strings.Join(append(reasons, advice), "\n")), nil
	}
	return Response{Notice: strings.Join(notices, "\n")}, nil
}

// outsideGit tells a directory with no .git above it from one whose .git is broken.
func outsideGit(r report.Report) bool {
	return r.Repository.CommonDir == "" && slices.ContainsFunc(r.Reasons(), func(reason verdict.Reason) bool {
		return strings.HasPrefix(reason.Message, "not a git repository: there is no .git")
	})
}

func where(r report.Report) string {
	if len(r.Sites) > 0 && r.Sites[0].Directory != nil {
		return *r.Sites[0].Directory
	}
	return r.Repository.Path
}
