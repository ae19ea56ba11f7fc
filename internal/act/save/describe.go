package save

import (
	"github.com/converge-gate/converge-gate/internal/format/checkpoint"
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
	name, _ := checkpoint.ParseRef(j.Ref)
	return words.Command("converge-gate", "restore", name.String())
}
