package verdict

// A Waiver is a decision that a reason should not count toward the outcome, such as --allow stash. Its
// text is printable and on one line.
type Waiver struct {
	// Allow is the waiver in the syntax of --allow: CODE, or CODE:GLOB.
	Allow  string       `json:"allow"`
	Source WaiverSource `json:"source"`
	// Where is the config file and line that contain the waiver, or the transcript that --since named.
	Where string `json:"where,omitempty"`
	// Reason is the explanation that the waiver's author gave.
	Reason string `json:"reason,omitempty"`
	// Until is the last day on which the waiver applies, as YYYY-MM-DD.
	Until string `json:"until,omitempty"`
}

// A WaiverSource says where a waiver came from. Later versions may add sources.
type WaiverSource string

// The sources.
const (
	// ByDefault is a waiver that a command applies on its own, unless --strict is given.
	ByDefault WaiverSource = "default"
	// ByFlag is the caller's own option: --allow, or the Action's input.
	ByFlag WaiverSource = "flag"
	// ByConfig is the repository's config file, and ByUserConfig the user's.
	ByConfig     WaiverSource = "config"
	ByUserConfig WaiverSource = "user-config"
	// ByBaseline means that the earlier run which --since names already had the same finding.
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

// WaivedAs reports whether the reason was waived and a waiver of this code can cover it. That is true of
// the reason's own code. It is also true of [Ignored] if the reason has the tag [MainIgnored], as a
// repository among the main working tree's ignored files does.
func (r Reason) WaivedAs(code Code) bool {
	return r.Waived && (r.Code == code || r.Tag == MainIgnored && code == Ignored)
}
