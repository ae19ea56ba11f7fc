//go:build !linux

package files

// A counter knows nothing here, so every directory is listed.
type counter struct{}

func openCounter(string) *counter                { return nil }
func (*counter) close()                          {}
func (*counter) holdsOnly(string, []string) bool { return false }
