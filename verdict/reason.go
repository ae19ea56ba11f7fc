package verdict

// A Reason says why a worktree cannot be called safe to delete. Its text is printable and on one line.
type Reason struct {
	Kind Kind `json:"kind"`
	Code Code `json:"code"`
	// Site is the path of the site that the reason came from.
	Site string `json:"site"`
	// Submodule is the path of the submodule that the reason is about, relative to the site. It is empty
	// if there is none.
	Submodule string `json:"submodule,omitempty"`
	Message   string `json:"message"`
	// Summary is the message in a few words, such as "1 uncommitted file".
	Summary string `json:"summary,omitempty"`
	// Items are the first few files or commits that the reason is about. Count is their total number.
	Items []string `json:"items,omitempty"`
	Count int      `json:"count,omitempty"`
	// Hint says what to look at, or which flag would settle it.
	Hint string `json:"hint,omitempty"`
	Tag  Tag    `json:"tag,omitempty"`
	// Probes are the seq numbers, in the transcript, of the probes that led to the reason.
	Probes []int `json:"probes"`
	// Waived is set when the reason did not count toward the outcome.
	Waived bool `json:"waived"`
	// WaivedBy are the waivers that cover the reason. It is empty in reports from version 1 of the rules.
	WaivedBy []Waiver `json:"waivedBy,omitempty"`
	// ToWaive are the narrowest values of --allow that together would waive the reason, such as
	// "uncommitted:notes.md". It is empty if the reason is already waived, or if a few narrow waivers
	// would not cover it.
	ToWaive []string `json:"toWaive,omitempty"`
}
