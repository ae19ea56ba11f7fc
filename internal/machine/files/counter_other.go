//go:build !linux

package files

// A linkCounter knows nothing here, so every directory is listed.
type linkCounter struct{}

func openLinkCounter(string) *linkCounter            { return nil }
func (*linkCounter) close()                          {}
func (*linkCounter) holdsOnly(string, []string) bool { return false }
