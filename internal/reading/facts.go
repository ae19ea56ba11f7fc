package reading

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// facts lists what a report asserts, one sentence each, without its messages and remedies.
func facts(r report.Report) []string {
	all := []string{fmt.Sprintf("the outcome is %s, for %q at %q on %q", r.Outcome, viaJSON(&r.Repository.Path), r.Repository.Head, r.Repository.Branch)}
	if r.Space != nil {
		all = append(all, fmt.Sprintf("%d of %d bytes are removable", r.Space.Removable, r.Space.Total))
	}
	for _, s := range r.Sites {
		all = append(all,
			fmt.Sprintf("%s has the verdict %s and the outcome %s", s.Path, s.Verdict, s.Outcome),
			fmt.Sprintf("%s is a %s in %q, at %q on %q", s.Path, s.Kind, s.Parent, s.Head, s.Branch),
			fmt.Sprintf("%s has the directory %q%s, the recorded path %q and the git directory %q",
				s.Path, viaJSON(s.Directory), s.DirectoryBytes, viaJSON(s.RecordedPath), viaJSON(s.AdminDir)))
		if s.Bytes != nil {
			all = append(all, fmt.Sprintf("%s has %d bytes", s.Path, *s.Bytes))
		}
		if s.Proof != nil {
			all = append(all, fmt.Sprintf("%s has a proof citing %v", s.Path, s.Proof.Probes))
		}
		all = append(all, reasonFacts(s.Path, s.Reasons)...)
		for i, a := range s.Answers {
			question := fmt.Sprintf("question %d of %s", i+1, s.Path)
			all = append(all, fmt.Sprintf("%s cites %v (settled: %t)", question, a.Found.Probes, a.Settled))
			all = append(all, reasonFacts(question, a.Reasons)...)
		}
	}
	for _, h := range r.Holdings {
		all = append(all, fmt.Sprintf("%s %s of %s at %q is %s (code: %q, waived: %t)",
			h.Kind, h.Name, path.Join(h.Site, h.Submodule), h.Commit, h.Disposition, h.Code, h.Waived))
	}
	return all
}

// prose lists what a report says in words: its messages, lists and remedies.
func prose(r report.Report) []string {
	all := []string{"the repository is described as " + asJSON(r.Repository), "the space is " + asJSON(r.Space)}
	for _, s := range r.Sites {
		for _, reason := range s.Reasons {
			all = append(all, s.Path+" has the reason "+asJSON(reason))
		}
		s.Reasons = nil
		all = append(all, s.Path+" is described as "+asJSON(s))
	}
	for _, h := range r.Holdings {
		all = append(all, fmt.Sprintf("%s %s has the remedy %q, and is %s", h.Kind, h.Name, h.Remedy, asJSON(h)))
	}
	for _, note := range r.Notes {
		all = append(all, "a note says: "+note)
	}
	return all
}

// asJSON spells a value as a transcript does. A byte that is not UTF-8 is written
// as an escape, and after being read back as the character itself.
func asJSON[T report.Repository | *report.Space | report.Site | report.Holding | verdict.Reason](value T) string {
	data, _ := json.Marshal(value) // these types always encode
	return strings.ReplaceAll(string(data), `\ufffd`, "\ufffd")
}

func reasonFacts(owner string, reasons []verdict.Reason) []string {
	var all []string
	for _, r := range reasons {
		all = append(all, fmt.Sprintf("%s has the reason %s/%s from %s%s, citing %v (count: %d, waived: %t)",
			owner, r.Kind, r.Code, r.Site, strings.TrimSuffix(" submodule "+r.Submodule, " submodule "), r.Probes, r.Count, r.Waived))
	}
	return all
}

func configFact(c *report.Config) string {
	if c == nil {
		return ""
	}
	return viaJSON(new(fmt.Sprint(c.Source, c.Values)))
}

// viaJSON returns a string as it comes back from JSON, which replaces each byte that is not UTF-8.
func viaJSON(s *string) string {
	if s == nil {
		return ""
	}
	return string([]rune(*s))
}

func differences(recorded, replayed []string) []string {
	const most = 20
	balance := map[string]int{}
	for _, fact := range recorded {
		balance[fact]++
	}
	for _, fact := range replayed {
		balance[fact]--
	}
	var details []string
	for _, fact := range slices.Concat(recorded, replayed) {
		switch n := balance[fact]; {
		case n > 0:
			details = append(details, "recorded, but does not follow: "+words.Line(fact))
		case n < 0:
			details = append(details, "follows, but is not recorded: "+words.Line(fact))
		}
		delete(balance, fact)
	}
	if len(details) > most {
		return append(details[:most], "and "+words.Count(len(details)-most, "more difference"))
	}
	return details
}

// weight is roughly how many bytes it takes to lay a report out.
func weight(r report.Report) int64 {
	const perPart = 256
	var total int64
	for _, s := range r.Sites {
		total += int64(perPart + len(s.Path))
		for _, reason := range s.Reasons {
			total += int64(perPart + len(s.Path) + len(reason.Site) + len(reason.Message) + 8*len(reason.Probes))
		}
	}
	for _, h := range r.Holdings {
		total += int64(perPart + len(h.Site) + len(h.Name) + len(h.Remedy))
	}
	return total
}
