package action

import "github.com/converge-gate/converge-gate/internal/view/jobsummary"

// summary returns the step summary, in Markdown.
func (s *step) summary() string {
	shown := jobsummary.Step{
		View: s.view, FailOn: string(s.failOn), Fails: s.blocks(), EventSHA: s.options.CI.EventSHA,
		Warnings: s.warnings, Transcript: s.transcript, Rescues: s.rescue,
		DescribeRescue: s.describeRescue,
	}
	if s.upload {
		shown.Artifact = s.artifactName
	}
	return shown.Summary()
}
