package save

import (
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// Describe names a holding, or else its place, in a few words.
func (h Holding) Describe() string {
	place := h.Site
	if place == "." {
		place = "the clone"
	}
	within := ""
	if h.Submodule != "" {
		place = "submodule " + h.Submodule + " of " + place
		within = " in " + place
	}
	switch {
	case h.Kind == "":
		return place
	case h.Kind == report.WorktreeHolding:
		return "the files of " + place
	case h.Kind == report.BranchHolding:
		return "branch " + h.Name + within
	case h.Kind == report.DetachedHolding && h.Name == h.Site:
		return "the detached HEAD of " + place
	}
	return h.Name + within
}

// restore returns the command that gets a checkpoint's work back, in a clone of the remote.
func (j *job) restore() string {
	fetch := "git fetch origin " + j.Branch + " && "
	switch h := j.holding; {
	case h.Kind == report.BranchHolding:
		return fetch + words.Command("git", "branch", "--", "restored/"+h.ID.Name, "FETCH_HEAD~")
	case h.Kind == report.StashHolding:
		return fetch + words.Command("git", "stash", "apply", "FETCH_HEAD~")
	case h.Kind != report.WorktreeHolding:
		return fetch + words.Command("git", "switch", "--detach", "FETCH_HEAD~")
	case h.Commit == "":
		return fetch + "git switch --detach FETCH_HEAD"
	}
	return fetch + "git switch --detach FETCH_HEAD && " + words.Command("git", "reset", "-q", "HEAD~")
}
