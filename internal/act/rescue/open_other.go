//go:build !unix

package rescue

const (
	openFlags        = 0
	hasExecutableBit = false
)
