package save

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/secret"
	"github.com/converge-gate/converge-gate/internal/words"
)

// This file puts into the plan what a screening found, and holds the push to what the plan showed.

// describeFiles says what a job's checkpoint takes of its working tree. Saved has the files of the previous checkpoint there.
func (s *store) describeFiles(j *job, saved map[string]parse.Content) {
	w := j.files
	j.Summary = w.summary()
	var fresh []*candidate
	stripped := map[string][]string{}
	for _, c := range w.changes {
		if !c.Savable() {
			continue
		}
		j.Files = append(j.Files, words.Name(c.Name))
		if driver := w.filters[c.Name]; mayEncrypt(driver) {
			stripped[driver] = append(stripped[driver], c.Name)
		}
		going := slices.DeleteFunc(slices.Clone(w.versions[c.Name]), func(v *candidate) bool {
			return v.why != "" || v.content.id == v.before || v.content.id == saved[c.Name].ID
		})
		if len(going) == 0 {
			continue
		}
		fresh = append(fresh, going...)
		if last := going[len(going)-1]; last.before == "" && saved[c.Name].ID == "" {
			j.NewFiles = append(j.NewFiles, s.options.newFile(c.Name, last))
		}
	}
	j.Bytes = bytesOf(fresh)
	for _, driver := range slices.Sorted(maps.Keys(stripped)) {
		s.out.addUncovered(j.Holding, "whatever the clean filter "+words.Name(driver)+" strips", stripped[driver])
	}
}

// summary calls deletions deletions.
func (w *workingTree) summary() string {
	var changed, deleted int
	for _, c := range w.changes {
		switch {
		case !c.Savable():
		case c.Deleted:
			deleted++
		default:
			changed++
		}
	}
	switch {
	case deleted == 0:
		return words.Count(changed, "file")
	case changed == 0:
		return words.Count(deleted, "deletion")
	}
	return words.Count(changed, "file") + " and " + words.Count(deleted, "deletion")
}

// newFile describes a file that the remote lacks. The candidate is nil if the remote has the same content under another name.
func (o Options) newFile(name string, c *candidate) NewFile {
	isText := c == nil || c.content != nil && c.content.text.Plain
	isHidden := strings.HasPrefix(path.Base(name), ".")
	return NewFile{Path: words.Name(name), Source: secret.NamedLikeSource(name) && isText && !isHidden && !o.includes(name)}
}

// bytesOf counts each content once.
func bytesOf(candidates []*candidate) (total int64) {
	seen := map[string]bool{}
	for _, c := range candidates {
		if !seen[c.content.id] {
			seen[c.content.id] = true
			total += c.content.size
		}
	}
	return total
}

// planCommits adds a job's commits to its checkpoint in the plan, or says why they stay. It reports whether they may go.
func (s *store) planCommits(j *job, found screening) bool {
	if held := found.withheld(j.holding.Commit); len(held) > 0 {
		s.holdBack(j, "its commits have", held)
		return false
	}
	j.Bytes += bytesOf(gather(found, found.brought, j.holding.Commit))
	j.NewFiles = append(j.NewFiles, gather(found, found.added, j.holding.Commit)...)
	slices.SortStableFunc(j.NewFiles, func(a, b NewFile) int { return strings.Compare(a.Path, b.Path) })
	j.NewFiles = slices.CompactFunc(j.NewFiles, func(a, b NewFile) bool { return a.Path == b.Path })
	j.shown = found.lacking(j.holding.Commit)
	return true
}

// lacking returns the commits that a tip reaches and the destination does not have.
func (found screening) lacking(tip string) map[string]bool {
	ids := map[string]bool{}
	for _, id := range found.reached(tip) {
		if _, screened := found.parents[id]; screened {
			ids[id] = true
		}
	}
	return ids
}

// objection says why a checkpoint that has been built must not be pushed after all, or returns "".
func (j *job) objection(found screening) string {
	if held := found.withheld(j.tip); len(held) > 0 {
		return "held back, since the files or the remote have changed and it would now publish " + finding.ListWithheld(held)
	}
	unplanned := found.lacking(j.holding.Commit)
	maps.DeleteFunc(unplanned, func(id string, _ bool) bool { return j.shown[id] })
	if len(unplanned) > 0 {
		return "held back, since the remote lacks " + words.Count(len(unplanned), "commit") + " that the plan did not show: run save again for a new plan"
	}
	return ""
}

// holdFiles says which files of a working tree stay, if any do.
func (s *store) holdFiles(j *job, held []finding.Withheld) {
	if len(held) > 0 {
		s.holdBack(j, "held back:", distinct(held))
	}
}

// holdBack says that files stay here. The lead comes before their names, as in "its commits have".
func (s *store) holdBack(j *job, lead string, held []finding.Withheld) {
	stay := Stay{Holding: j.Holding, Lead: lead, Message: words.Escape(lead + " " + finding.ListWithheld(held))}
	for _, file := range held {
		shown := HeldFile{Path: words.Name(file.Name), Why: file.Why}
		if !s.options.OnlyNew {
			shown.LetGo = letGo(j, file)
			shown.Includable = shown.LetGo != ""
		}
		stay.HeldBack = append(stay.HeldBack, shown)
	}
	s.out.Stays = append(s.out.Stays, stay)
}

// letGo returns the one way to have a file pushed, or "" if there is none.
// Where git add is enough it is that, since the scanner then still reads the file.
func letGo(j *job, file finding.Withheld) string {
	switch {
	case strings.HasPrefix(file.Why, filterTrouble), strings.HasPrefix(file.Name, messageOf):
		return ""
	case strings.HasPrefix(file.Why, "untracked") && j.files != nil && len(j.files.versions[file.Name]) > 0:
		return words.Command("git", "-C", j.holding.Directory, "add", "--", globFor(file.Name))
	case file.Name == "./":
		return words.Command("--include", "**")
	}
	return words.Command("--include", globFor(file.Name))
}

// addUncovered names something that no checkpoint has, although nothing counts it as at risk.
func (r *Repository) addUncovered(where Holding, what string, names []string) {
	place := Holding{Site: where.Site, Submodule: where.Submodule}
	r.NotCovered = append(r.NotCovered, Uncovered{Holding: place, What: what, Paths: words.Names(names, len(names))})
}
