package verdict

// A Waiver is the choice by which a reason did not count. Its text is printable and on one line.
type Waiver struct {
	// Allow spells it as --allow would: CODE, or CODE:GLOB.
	Allow  string       `json:"allow"`
	Source WaiverSource `json:"source"`
	// Where is the config file and line that has it, or the baseline's transcript.
	Where string `json:"where,omitempty"`
	// Reason is why it was given, in its author's words.
	Reason string `json:"reason,omitempty"`
	// Until is its last day, as YYYY-MM-DD.
	Until string `json:"until,omitempty"`
}

// A WaiverSource says who gave a waiver. The set is open.
type WaiverSource string

// The sources.
const (
	// ByDefault is what a command waives unless it is strict.
	ByDefault WaiverSource = "default"
	// ByFlag is the caller's own option: --allow, or the Action's input.
	ByFlag WaiverSource = "flag"
	// ByConfig is the repository's config file, and ByUserConfig the user's.
	ByConfig     WaiverSource = "config"
	ByUserConfig WaiverSource = "user-config"
	// ByBaseline is an earlier run that already had the same finding: --since.
	ByBaseline WaiverSource = "baseline"
)

// String names the waiver, its source and its reason, to follow the words "waived by".
func (w Waiver) String() string {
	var text string
	switch w.Source {
	case ByDefault:
		return "default"
	case ByBaseline:
		text = "the baseline " + w.Where
	case ByFlag:
		text = "--allow " + w.Allow
	default:
		text = w.Allow + " in " + w.Where
	}
	if w.Until != "" {
		text += ", until " + w.Until
	}
	if w.Reason != "" {
		text += ": " + w.Reason
	}
	return text
}

// WaivedAs reports whether a waiver of this code took part in waiving the reason.
// That is its own code, or [Ignored] for a repository among ignored files.
func (r Reason) WaivedAs(code Code) bool {
	return r.Waived && (r.Code == code || r.Tag == MainIgnored && code == Ignored)
}
