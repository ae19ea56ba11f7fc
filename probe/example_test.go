package probe_test

import (
	"context"
	"fmt"
	"slices"

	"github.com/converge-gate/converge-gate/probe"
)

// An asker in front of another can inject faults. A function like withoutGit is what gate.Options.Wrap takes.
func ExampleAskerFunc() {
	withoutGit := func(inner probe.Asker) probe.Asker {
		return probe.AskerFunc(func(ctx context.Context, questions []probe.Question) []probe.Answer {
			answers := inner.Ask(ctx, questions)
			for i, q := range questions {
				if q.Op.Git() {
					answers[i] = probe.Answer{State: probe.Refused, Stderr: "git was killed"}
				}
			}
			return answers
		})
	}
	// The gate would pass the real machine here.
	standIn := probe.AskerFunc(func(_ context.Context, questions []probe.Question) []probe.Answer {
		return slices.Repeat([]probe.Answer{{State: probe.Answered}}, len(questions))
	})
	for _, a := range withoutGit(standIn).Ask(context.Background(), []probe.Question{{Op: probe.Clock}, {Op: probe.Version}}) {
		fmt.Println(a.State)
	}
	// Output:
	// answered
	// refused
}
