package holdings

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/rules/finding"
)

const rescueKeeps = ", but converge-gate rescue can keep it"

// refused says why a holding has no remedy at all, or returns "".
func refused(s *finding.Saving) string {
	switch {
	case s.Refusal != "":
		return "no remedy pushes it, since " + s.Refusal + "; converge-gate rescue can keep it"
	case len(s.Blockers) > 0:
		return "no remedy pushes what was stashed with " + finding.ListWithheld(s.Blockers) + rescueKeeps
	}
	return ""
}

// leftOut says what a working tree's remedy does not commit, or returns "".
func leftOut(w *tree) string {
	withheld := w.withheld()
	if len(withheld) == 0 {
		return ""
	}
	return "no remedy commits " + finding.ListWithheld(withheld) + rescueKeeps
}

// unrecorded warns that a remedy will not make the finding go away, or returns "".
func unrecorded(to finding.Destination) string {
	if to.Setting == "" {
		return ""
	}
	return "git keeps no record of a push to a URL, so this is reported until that URL is a remote"
}

// explain adds a clause to what a holding says is left out, and to its message.
func explain(h *finding.Holding, clause string) {
	if clause == "" {
		return
	}
	h.Message += "; " + clause
	h.LeftOut = strings.TrimPrefix(h.LeftOut+"; "+clause, "; ")
}
