package trash

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/plan"
	"github.com/converge-gate/converge-gate/internal/words"
)

// A Result says what became of one part of a plan. Its text is printable.
type Result struct {
	Kind plan.Kind `json:"kind"`
	Name string    `json:"name"`
	Done bool      `json:"done"`
	// Message says why it was not done, or what is not as planned.
	Message string `json:"message,omitempty"`
}

// ResultOf returns the result of a step that ended with err.
func ResultOf(kind plan.Kind, name string, err error) Result {
	if err != nil {
		return Result{Kind: kind, Name: name, Message: words.Line(err.Error())}
	}
	return Result{Kind: kind, Name: name, Done: true}
}

// AllDone reports whether no result is a failure.
func AllDone(results []Result) bool {
	return !slices.ContainsFunc(results, func(r Result) bool { return !r.Done })
}
