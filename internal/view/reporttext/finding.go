package reporttext

import (
	"fmt"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/verdict"
)

const (
	// reportedItems is where a report cuts a reason's list of names.
	reportedItems = 20
	// briefItems is how many of them a terminal gets.
	briefItems = 5
)

// A Finding is a reason as it is shown. A renderer lays out its fields and chooses nothing.
type Finding struct {
	Site, Submodule string
	Code            verdict.Code
	Kind            verdict.Kind
	// Message can stand alone. Detail says the same after the code, and may be empty.
	Message, Detail string
	// Items are the files or commits to list, and Cut is set if there are others.
	Items []string
	Cut   bool
	// Count is how many there are in all. One item, a directory, can stand for many files.
	Count int
	// Hint and ToWaive are empty for a waived finding, which asks nothing of the reader.
	// ToWaive is the flags of the narrowest waiver, ready to paste.
	Hint, ToWaive string
	Waived        bool
	// WaivedBy names each waiver with its source and reason, to follow the words "waived by".
	WaivedBy []string
	Probes   []int

	// all has every item, if there are more than Items shows and they are known.
	all []finding.Item
}

// NewFinding decides what is shown of a reason.
func NewFinding(r verdict.Reason) Finding {
	f := Finding{
		Site: r.Site, Submodule: r.Submodule, Code: r.Code, Kind: r.Kind,
		Message: r.Message, Detail: r.Message, Count: r.Count, Waived: r.Waived, Probes: r.Probes,
	}
	if !r.Waived {
		f.Hint = r.Hint
		f.ToWaive = allowFlags(r.ToWaive)
	}
	for _, w := range r.WaivedBy {
		f.WaivedBy = append(f.WaivedBy, w.String())
	}
	switch r.Code {
	case verdict.Locked:
		// The message is the code itself, and then the lock's own note if it has one.
		f.Detail = strings.TrimLeft(strings.TrimPrefix(r.Message, string(r.Code)), ":, ")
	case verdict.Stash:
		// The message describes the one entry.
	case verdict.Unpushed, verdict.Squashed:
		// The message names no commit.
		f.Items = r.Items
		f.Cut = len(r.Items) > 0 && r.Count > len(r.Items)
	default:
		// The message says all there is to say of a single name.
		if max(r.Count, len(r.Items)) > 1 {
			f.Items = r.Items
			f.Cut = len(r.Items) >= reportedItems && r.Count > len(r.Items)
		}
	}
	return f
}

func allowFlags(values []string) string {
	var args []string
	for _, value := range values {
		args = append(args, "--allow", value)
	}
	return words.Command(args...)
}

// withWhole notes the items behind a list that the report cut short or summed up.
func (f Finding) withWhole(whole *finding.Finding) Finding {
	// A finding about commits lists them, while its one item is their ref. So it never has more.
	if whole == nil || len(f.Items) == 0 {
		return f
	}
	if whole.SumsUp() {
		f.Cut = false
	}
	if len(whole.All) > len(f.Items) || slices.ContainsFunc(whole.All, func(i finding.Item) bool { return len(i.Under) > 0 }) {
		f.all = whole.All
	}
	return f
}

// HasMore reports whether [Finding.Whole] lists more than the finding does.
func (f Finding) HasMore() bool { return len(f.all) > 0 }

// Whole returns the finding with every item that is known, and under a directory its files.
func (f Finding) Whole() Finding {
	if !f.HasMore() {
		return f
	}
	f.Items = nil
	for _, item := range f.all {
		f.Items = append(f.Items, item.Line())
		for _, name := range item.Under {
			f.Items = append(f.Items, "  "+words.Name(name))
		}
	}
	f.Cut = false
	f.all = nil
	return f
}

// brief shortens the list for a terminal, where nothing folds away.
func (f Finding) brief() Finding {
	switch {
	case f.Waived:
		f.Items = nil
		f.Cut = false
	case len(f.Items) > briefItems:
		f.Items = f.Items[:briefItems]
		f.Cut = true
	}
	return f
}

// Rest is the line that ends a list which is cut, and is empty for a whole one.
func (f Finding) Rest() string {
	if !f.Cut {
		return ""
	}
	return fmt.Sprintf("… %d in all", max(f.Count, len(f.Items)))
}

// Name says what was found where, in words that stay the same from run to run.
func (f Finding) Name() string {
	name := string(f.Code) + " in " + SiteName(f.Site)
	if f.Submodule != "" {
		name += ", submodule " + f.Submodule
	}
	return name
}

// Plain lays the finding out for an annotation, whose title has the code and which has no room for a list.
func (f Finding) Plain() string {
	text := words.Line(SiteName(f.Site)) + ": " + words.Line(f.Message)
	if f.Hint != "" {
		text += "\nHint: " + words.Line(f.Hint)
	}
	for _, waiver := range f.WaivedBy {
		text += "\nWaived by " + words.Line(waiver)
	}
	return text
}

// SiteName spells out the clone's path, which alone would be easy to miss.
func SiteName(path string) string {
	if path == "." {
		return ". (the clone)"
	}
	return path
}
