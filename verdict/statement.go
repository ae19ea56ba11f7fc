package verdict

// A Statement says why a worktree is safe to delete. It is plain data: to check it, verify the transcript.
type Statement struct {
	Message string `json:"message"`
	// RestsOn names the refs and records that the proof takes on trust.
	RestsOn []string `json:"restsOn,omitempty"`
	// SetAside names what was found and judged disposable.
	SetAside []string `json:"setAside,omitempty"`
	// Probes are the transcript's seq numbers of the probes behind the proof.
	Probes []int `json:"probes"`
}
