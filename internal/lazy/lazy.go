// Package lazy compiles a regular expression when it is first used.
//
// The program has about a hundred of them, and one command needs only a few. Compiling them all at
// the start would make the stop hook two milliseconds slower at every turn of an agent.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp returns a function that returns the compiled expression. Like [regexp.MustCompile], that
// function panics if the expression is malformed.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
