package waiver

import (
	"fmt"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/globs"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/verdict"
)

// A Waiver is one choice that some findings of a code do not count.
type Waiver struct {
	Code verdict.Code
	// Glob is empty for a blanket waiver.
	Glob string

	Source verdict.WaiverSource
	// Where is the file and line that has it, and Until its last day.
	Where, Reason, Until string
}

// Allow spells the waiver as a value of --allow.
func (w Waiver) Allow() string {
	if w.Glob == "" {
		return string(w.Code)
	}
	return string(w.Code) + ":" + w.Glob
}

// Shown returns the waiver as a report names it.
func (w Waiver) Shown() verdict.Waiver {
	return verdict.Waiver{Allow: words.Name(w.Allow()), Source: w.Source, Where: w.Where, Reason: words.Line(w.Reason), Until: w.Until}
}

// Parse checks CODE or CODE:GLOB, as typed in the directory base, and returns its clean form.
func Parse(value, base string) (Waiver, error) {
	code, glob, scoped := strings.Cut(value, ":")
	w := Waiver{Code: verdict.Code(strings.TrimSpace(code))}
	if err := CheckCode(w.Code); err != nil || !scoped {
		return w, err
	}
	glob = strings.TrimSpace(glob)
	var err error
	switch {
	case glob == "":
		err = fmt.Errorf("%q has no glob after its colon: give one, or leave the colon out to waive the whole code", value)
	case subjectOf(w.Code) == files:
		w.Glob, err = globs.ForFiles(glob, base)
	default:
		w.Glob, err = paths.Clean(glob), globs.Check(glob)
	}
	return w, err
}

// CheckCode refuses a code that no waiver can have.
func CheckCode(code verdict.Code) error {
	if code.Waivable() {
		return nil
	}
	var waivable []string
	for _, c := range verdict.Codes() {
		if c.Waivable() {
			waivable = append(waivable, string(c))
		}
	}
	if slices.Contains(verdict.Codes(), code) {
		return fmt.Errorf("%s cannot be allowed, since nobody knows what it hides; the codes that can are %s", code, strings.Join(waivable, ", "))
	}
	return fmt.Errorf("unknown code %q: the nearest valid one is %q, of %s", code, words.Nearest(string(code), waivable), strings.Join(waivable, ", "))
}
