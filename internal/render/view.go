package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// A View is a report arranged for reading. Every format for people starts from it.
type View struct {
	report.Report
	// Headline follows the outcome: "work exists only here: 2 uncommitted files".
	Headline string
	Forest   []Row
	// AtRisk and Unproved are the reasons that block, by kind, and Waived the others.
	AtRisk, Unproved, Waived []verdict.Reason
	// ToSave are the holdings that block and have a remedy.
	ToSave []report.Holding
}

// A Row is one site of the forest.
type Row struct {
	report.Site
	Depth int
	// Branches draws the tree to the left of it, and Name is its path within its parent.
	Branches, Name string
	// Label is its outcome in plain words, and Detail what its own reasons or its proof come to.
	Label, Detail string
}

// NewView arranges a report.
func NewView(r report.Report) View {
	v := View{Report: r, Forest: rows(r)}
	for _, reason := range r.Reasons() {
		switch {
		case reason.Waived:
			v.Waived = append(v.Waived, reason)
		case reason.Kind == verdict.Holds:
			v.AtRisk = append(v.AtRisk, reason)
		default:
			v.Unproved = append(v.Unproved, reason)
		}
	}
	for _, h := range r.Holdings {
		if h.Remedy != "" && h.Code != "" && !h.Waived {
			v.ToSave = append(v.ToSave, h)
		}
	}
	v.Headline = v.headline()
	return v
}

func (v View) headline() string {
	if v.Command == report.RemovableCommand && len(v.Sites) > 1 && v.Outcome != report.Removable {
		count := map[report.Outcome]int{}
		for _, s := range v.Sites {
			count[s.Outcome]++
		}
		return fmt.Sprintf("of %d sites, %d safe to remove, %d to keep, %d could not tell",
			len(v.Sites), count[report.Removable], count[report.Keep], count[report.Unknown])
	}
	switch v.Outcome {
	case report.Converged:
		if len(v.Waived) > 0 {
			return "nothing would be lost, apart from " + words.Count(len(v.Waived), "waived finding")
		}
		return "nothing would be lost"
	case report.Removable:
		if len(v.Sites) == 0 {
			return "there are no linked sites"
		}
		return words.Count(len(v.Sites), "site") + " safe to remove"
	case report.Unconverged, report.Keep:
		return "work exists only here: " + tally(v.AtRisk)
	}
	if len(v.Unproved) == 0 {
		return "could not tell whether anything would be lost"
	}
	return "could not tell whether anything would be lost: " + tally(v.Unproved)
}

// tally is one reason's summary, or the count of each code.
func tally(reasons []verdict.Reason) string {
	if len(reasons) == 1 {
		return reasons[0].Summary
	}
	var codes, parts []string
	count := map[string]int{}
	for _, r := range reasons {
		if count[string(r.Code)]++; count[string(r.Code)] == 1 {
			codes = append(codes, string(r.Code))
		}
	}
	for _, code := range codes {
		parts = append(parts, fmt.Sprintf("%d %s", count[code], code))
	}
	return words.Count(len(reasons), "finding") + " (" + strings.Join(parts, ", ") + ")"
}

// Label returns an outcome in plain words.
func Label(o report.Outcome) string {
	labels := map[report.Outcome]string{
		report.Converged: "safe", report.Unconverged: "at risk", report.Removable: "safe to remove", report.Keep: "keep",
	}
	return cmp.Or(labels[o], "could not tell")
}

func rows(r report.Report) []Row {
	all := make([]Row, len(r.Sites))
	index, lastChild := map[string]int{}, map[string]int{}
	for i, s := range r.Sites {
		lastChild[s.Parent] = i
	}
	stems := make([]string, len(r.Sites))
	for i, s := range r.Sites {
		row := Row{Site: s, Name: s.Path, Label: Label(s.Outcome), Detail: detail(s)}
		if parent, nested := index[s.Parent]; nested {
			row.Depth, row.Name = all[parent].Depth+1, strings.TrimPrefix(s.Path, s.Parent+"/")
			// A transcript may claim any depth; the drawing stops where a real forest does.
			stem := clip(stems[parent], 3*64)
			if row.Branches, stems[i] = stem+"├─ ", stem+"│  "; lastChild[s.Parent] == i {
				row.Branches, stems[i] = stem+"└─ ", stem+"   "
			}
		}
		all[i], index[s.Path] = row, i
	}
	return all
}

func detail(s report.Site) string {
	var parts []string
	own := s.OwnReasons()
	for _, r := range own {
		part := r.Summary
		if r.Waived {
			part += " (waived)"
		}
		if len(parts) < 8 && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	if i := slices.IndexFunc(s.Reasons, func(r verdict.Reason) bool { return r.Site != s.Path && !r.Waived }); i >= 0 && len(parts) == 0 {
		return "because of " + s.Reasons[i].Site
	}
	switch {
	case len(parts) > 0:
		return strings.Join(parts, "; ")
	case s.Directory == nil:
		return "its directory is gone"
	case s.Branch == "" && s.Head != "":
		return "detached at " + words.Short(s.Head)
	case s.Branch != "":
		return "on " + s.Branch
	}
	return "no files of its own"
}

// Title says what a holding is: "branch wip".
func Title(h report.Holding) string {
	title := string(h.Kind) + " " + h.Name
	switch h.Kind {
	case report.DetachedHolding:
		if title = "detached commit " + words.Short(h.Commit); h.Site != "." {
			title += " of " + h.Site
		}
	case report.StashHolding, report.RefHolding:
		title = h.Name
	case report.WorktreeHolding:
		if h.Name == "." {
			title = "the main working tree"
		}
	}
	if h.Submodule != "" {
		title += ", submodule " + h.Submodule
	}
	return title
}
