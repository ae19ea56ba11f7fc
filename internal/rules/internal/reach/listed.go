package reach

// ListedBy returns the branches and checkpoints that a remote listed under --live, or nil if it listed nothing.
func (r *Result) ListedBy(m *Remote) map[string]string { return r.evidence.ListedBy(m) }
