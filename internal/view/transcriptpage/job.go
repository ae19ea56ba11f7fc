package transcriptpage

import (
	"slices"

	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A job says which CI job wrote a transcript. It is zero for a run outside CI.
type job struct {
	// Name is such as "octo/app, job build, event push".
	Name string
	// Address is that of the run's page on the CI system, or empty.
	Address string
}

func jobOf(ci transcripts.CI) job {
	return job{Name: labelled("", ci.Repository, "job ", ci.Job, "event ", ci.Event), Address: runAddress(ci)}
}

// pathPart is one name in a URL's path. It needs no escaping, and is not "." or "..".
const pathPart = `\.*[\w-][\w.-]*`

var (
	// serverURL has no user name, query or fragment, any of which could disguise where a link leads.
	serverURL      = lazy.Regexp(`^https?://[A-Za-z0-9.-]+(:\d+)?(/` + pathPart + `)*$`)
	repositoryPath = lazy.Regexp(`^` + pathPart + `(/` + pathPart + `)+$`)
	onlyDigits     = lazy.Regexp(`^\d+$`)
)

// runAddress returns the URL of a CI run. Anyone can write a transcript, so there is none unless every part has its usual form.
func runAddress(ci transcripts.CI) string {
	if !serverURL().MatchString(ci.Server) || !repositoryPath().MatchString(ci.Repository) || !onlyDigits().MatchString(ci.Run) {
		return ""
	}
	project := ci.Server + "/" + ci.Repository
	switch {
	case ci.System == "gitlab-ci":
		return project + "/-/pipelines/" + ci.Run
	case ci.System != "github-actions":
		return ""
	case onlyDigits().MatchString(ci.Attempt):
		return project + "/actions/runs/" + ci.Run + "/attempts/" + ci.Attempt
	}
	return project + "/actions/runs/" + ci.Run
}

// withoutRunnerCommands returns a copy of a CI job's report with no remedies and no hints. They say what to do on
// the runner, which is gone when anybody reads the page. The suggested waivers stay, since they are for the next run.
func withoutRunnerCommands(r report.Report) report.Report {
	r.Holdings = slices.Clone(r.Holdings)
	for i := range r.Holdings {
		r.Holdings[i].Remedy = ""
	}
	r.Sites = slices.Clone(r.Sites)
	for i, site := range r.Sites {
		reasons := slices.Clone(site.Reasons)
		for k := range reasons {
			reasons[k].Hint = ""
		}
		r.Sites[i].Reasons = reasons
	}
	return r
}
