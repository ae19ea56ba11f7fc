package holdings

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/forest"
	"github.com/converge-gate/converge-gate/internal/parse"
)

const (
	checkpoint       = "Unreviewed checkpoint"
	stagedCheckpoint = checkpoint + " of the staged files"
)

// commitFiles commits a working tree, and first its index if that has versions of its own.
func (s *script) commitFiles(a *forest.Admin, work dirt.Work) {
	if work.Layered && len(work.Conflicted) > 0 { // git commits no index that has a conflict
		resolve := []string{"update-index", "--add", "--remove", "--"}
		for _, c := range work.Conflicted {
			resolve = append(resolve, c.Path)
		}
		s.run(resolve...)
	}
	if work.Layered {
		s.run("commit", "-m", stagedCheckpoint)
	}
	s.stageAll(work)
	s.run("commit", "--allow-empty", "-m", checkpoint)
	if a.Special["MERGE_AUTOSTASH"].ID != "" { // git applies it when a commit ends the merge
		s.stageAll(work)
		s.run("commit", "--allow-empty", "-m", checkpoint+" of the autostash")
	}
}

func (s *script) stageAll(work dirt.Work) {
	add := []string{"add", "-A"}
	if work.Sparse {
		add = append(add, "--sparse")
	}
	if len(work.Hidden) > 0 {
		for _, flag := range []string{"--no-assume-unchanged", "--no-skip-worktree"} {
			s.run(slices.Concat([]string{"update-index", flag, "--"}, work.Hidden)...)
		}
	}
	if len(work.Skip) > 0 {
		add = append(add, "--", ".")
	}
	for _, rel := range work.Skip {
		add = append(add, ":(exclude,literal)"+rel)
	}
	s.run(add...)
	if work.Stale {
		s.run("add", "--renormalize", "--sparse", "-u") // reads every file, whatever its stat data says
	}
}

// commitIndex commits the index of a worktree whose directory is gone. It uses plumbing, since
// git commit would run hooks, or apply an autostash, in the directory that stands in for it.
func (s *script) commitIndex(a *forest.Admin, work dirt.Work) {
	if len(work.Conflicted) > 0 {
		resolve := []string{"update-index", "--add"}
		for _, c := range work.Conflicted {
			resolve = append(resolve, everyStage(c)...)
		}
		s.run(resolve...)
	}
	commit := []string{"commit-tree", "-m", stagedCheckpoint}
	if a.Head() != "" {
		commit = append(commit, "-p", "HEAD")
	}
	id := s.command(commit...) + ` "$(` + s.command("write-tree") + `)"`
	s.steps = append(s.steps, s.command("update-ref", "-m", "commit: "+stagedCheckpoint, "HEAD")+` "$(`+id+`)"`)
}

// everyStage settles a conflict that no file shows any more. One side keeps the path, and the others go beside it.
func everyStage(c parse.Change) []string {
	var args []string
	for i, stage := range []parse.Content{c.Ours, c.Theirs, c.Base} {
		name := c.Path
		if len(args) > 0 {
			name += "~" + []string{"ours", "theirs", "base"}[i]
		}
		if stage.ID != "" {
			args = append(args, "--cacheinfo", stage.Mode+","+stage.ID+","+name)
		}
	}
	return args
}
