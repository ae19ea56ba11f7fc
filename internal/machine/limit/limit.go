// Package limit has the error of a probe that gave up because there was too much to read.
package limit

// An Error says which limit was passed. The answer then has the state probe.OverLimit.
type Error string

func (e Error) Error() string { return string(e) }

// ErrTooLarge is for an answer of more than probe.MaxAnswer bytes.
const ErrTooLarge = Error("the answer is over the limit of 256 MiB")
