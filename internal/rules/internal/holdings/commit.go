package holdings

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/words"
)

const (
	checkpoint       = "Unreviewed checkpoint"
	stagedCheckpoint = checkpoint + " of the staged files"
)

// mostExcluded keeps a remedy within what a shell, and a reader, will take.
const mostExcluded = 500

// hasStagedWithheld reports whether a plain git commit would take in what must be left out.
func (w *tree) hasStagedWithheld() bool {
	return slices.ContainsFunc(w.changes, func(c finding.Change) bool { return c.WhyStaged != "" })
}

// isLayered reports whether staging the files would overwrite a staged version that is to be saved.
func (w *tree) isLayered() bool {
	return w.found.Work.Layered && slices.ContainsFunc(w.changes, func(c finding.Change) bool {
		return len(c.Staged) == 1 && c.OnDisk && c.WhyStaged == ""
	})
}

// isMerging reports whether the next commit ends an operation, and so must take the whole index.
func (w *tree) isMerging() bool {
	a := w.site.Admin
	return len(w.found.Work.Conflicted) > 0 || slices.ContainsFunc([]string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"}, func(name string) bool {
		return a.Has(name) || a.Special[name].ID != ""
	})
}

// beyondPlainGit says why no short command could commit the tree safely, or returns "".
func (w *tree) beyondPlainGit() string {
	switch {
	case !w.found.Status.OK:
		return "git add would take files that the reading did not see"
	case w.hasStagedWithheld() && (!w.site.Tree || w.isLayered() || w.isMerging()):
		return "git would commit all that is staged"
	case w.hasStagedWithheld() && slices.ContainsFunc(w.changes, func(c finding.Change) bool { return c.Uncached }):
		return "git would commit either all that is staged, or a file that was taken out of the index"
	case len(w.excluded(isLeftOut)) > mostExcluded:
		return "a command would have to name too many"
	}
	return ""
}

// commitFiles commits a working tree, and first its index if that has versions of its own.
func (s *script) commitFiles(w *tree) {
	if w.isLayered() && len(w.found.Work.Conflicted) > 0 { // git commits no index that has a conflict
		resolve := []string{"update-index", "--add", "--remove", "--"}
		for _, c := range w.found.Work.Conflicted {
			if !slices.ContainsFunc(w.changes, func(other finding.Change) bool { return other.Name == c.Path && other.Why != "" }) {
				resolve = append(resolve, c.Path)
			}
		}
		s.run(resolve...)
	}
	if w.isLayered() {
		s.commit("commit", "-m", stagedCheckpoint)
	}
	s.stageAll(w)
	commit := []string{"commit", "--allow-empty", "-m", checkpoint}
	if w.hasStagedWithheld() {
		// With paths, git commits only those, and what else is staged stays so.
		commit = append(commit, allBut(w.excluded(isTrackedAndLeftOut))...)
	}
	s.commit(commit...)
	if w.site.Admin.Special["MERGE_AUTOSTASH"].ID != "" && len(s.lister.stashed) == 0 { // git applies it when a commit ends the merge
		s.stageAll(w)
		s.commit("commit", "--allow-empty", "-m", checkpoint+" of the autostash")
	}
}

func isLeftOut(c finding.Change) bool { return c.Why != "" }

// isTrackedAndLeftOut counts a staged deletion as tracked, since HEAD has the file.
func isTrackedAndLeftOut(c finding.Change) bool {
	return c.Why != "" && (c.Tracked || len(c.Staged) > 0)
}

func (s *script) stageAll(w *tree) {
	work := w.found.Work
	add := []string{"add", "-A"}
	// Git add passes over flagged files by itself.
	excluded := w.excluded(func(c finding.Change) bool { return c.Why != "" && c.Why != flagged })
	for _, rel := range work.Skip {
		excluded = append(excluded, exclude(rel))
	}
	if w.trackedOnly != "" {
		add = []string{"add", "-u"}
	}
	if w.exactCase {
		add = slices.Concat([]string{"-c", "core.ignoreCase=false"}, add)
	}
	add = slices.Concat(s.wholeStat(), add)
	// A worktree keeps the setting in a config of its own, and a cone need not leave any file out.
	if work.Sparse || s.lister.config.Bool("core", "", "sparsecheckout") || w.site.Admin.Has("config.worktree") {
		add = append(add, "--sparse")
	}
	s.run(slices.Concat(add, allBut(excluded))...)
	if work.Stale {
		// This reads every file, whatever its stat data or assume-unchanged says.
		s.run(slices.Concat([]string{"add", "--renormalize", "-u"}, allBut(w.excluded(isTrackedAndLeftOut)))...)
	}
	// From 2.54 on, git add passes over a submodule with ignore = all.
	submodules := slices.DeleteFunc(slices.Clone(w.found.Submodules), func(rel string) bool {
		return slices.Contains(work.Skip, rel) || slices.Contains(work.Hidden, rel)
	})
	if len(submodules) > 0 {
		s.run(slices.Concat([]string{"update-index", "--"}, submodules)...)
	}
}

// wholeStat returns the flags by which git add notices each edit that the reading did, if the config has it compare less.
func (s *script) wholeStat() []string {
	var flags []string
	config := s.lister.config
	if config.Get("core", "", "trustctime") != "" && !config.Bool("core", "", "trustctime") {
		flags = append(flags, "-c", "core.trustctime=true")
	}
	if config.Get("core", "", "checkstat") == "minimal" {
		flags = append(flags, "-c", "core.checkStat=default")
	}
	return flags
}

// commitIndex commits the index of a worktree whose directory is gone. It uses plumbing, since
// git commit would run hooks, or apply an autostash, in the directory that stands in for it.
func (s *script) commitIndex(w *tree) {
	if len(w.found.Work.Conflicted) > 0 {
		resolve := []string{"update-index", "--add"}
		for _, c := range w.found.Work.Conflicted {
			resolve = append(resolve, everyStage(c)...)
		}
		s.run(resolve...)
	}
	s.add(s.command("update-ref", "-m", "commit: "+stagedCheckpoint, "HEAD") + ` "$(` + s.commitTree(w, stagedCheckpoint) + `)"`)
}

// commitTree returns a command that prints a commit of the index, on top of HEAD, and moves no branch.
func (s *script) commitTree(w *tree, message string) string {
	commit := []string{"commit-tree", "-m", message}
	if w.site.Admin.Head() != "" {
		commit = append(commit, "-p", "HEAD")
	}
	return words.Command(slices.Concat(s.git, s.identity(), commit)...) + ` "$(` + s.command("write-tree") + `)"`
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
