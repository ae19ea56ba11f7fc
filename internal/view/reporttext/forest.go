package reporttext

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

// A Row is one site of the forest.
type Row struct {
	report.Site
	Depth int
	// Branches draws the tree to the left of it, and Name is its path within its parent.
	Branches, Name string
	Standing       Standing
	// Label is its standing as text, and Detail what its own reasons or its proof come to.
	Label, Detail string
}

func rows(r report.Report) []Row {
	all := make([]Row, len(r.Sites))
	index, lastChild := map[string]int{}, map[string]int{}
	for i, s := range r.Sites {
		lastChild[s.Parent] = i
	}
	stems := make([]string, len(r.Sites))
	for i, s := range r.Sites {
		standing := StandingOf(s.Outcome, s.Reasons)
		row := Row{Site: s, Name: s.Path, Standing: standing, Label: string(standing), Detail: detail(s)}
		if parent, nested := index[s.Parent]; nested {
			row.Depth = all[parent].Depth + 1
			row.Name = strings.TrimPrefix(s.Path, s.Parent+"/")
			// A transcript may claim any depth; the drawing stops where a real forest does.
			stem := clip(stems[parent], 3*64)
			branch, below := "├─ ", "│  "
			if lastChild[s.Parent] == i {
				branch, below = "└─ ", "   "
			}
			row.Branches = stem + branch
			stems[i] = stem + below
		}
		all[i] = row
		index[s.Path] = i
	}
	return all
}

// detail names the site's own reasons, and the nested site that decides its standing if they do not.
func detail(s report.Site) string {
	const mostParts = 8
	var parts []string
	ownBlocks := false
	for _, r := range s.OwnReasons() {
		part := r.Summary
		if r.Waived {
			part += " (waived)"
		} else {
			ownBlocks = true
		}
		if len(parts) < mostParts && !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	passes := s.Outcome.ExitCode() == 0
	for _, r := range s.Reasons {
		decides := !r.Waived && !ownBlocks || passes && len(parts) == 0
		if r.Site != s.Path && decides {
			parts = slices.Insert(parts, 0, "because of "+r.Site)
			break
		}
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
