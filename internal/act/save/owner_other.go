//go:build !unix

package save

// isOwn cannot tell here, so only git's own test lets a repository through.
func isOwn(string) bool { return false }
