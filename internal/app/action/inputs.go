package action

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/rules"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// defaults holds every input that the program reads. An empty input takes its default.
var defaults = map[string]string{
	"path": ".", "allow": "", "precious": "", "config": "", "live": "auto", "fail-on": string(onUnknown),
	"since": "", "forbid": "", "target": "", "disposable": "", "recursive": "false",
	"upload": "true", "artifact-name": "", "retention-days": "", "rescue": "false",
	"save": "false", "diff": "true", "hint": "",
}

// failOn is the mildest outcome that fails the step.
type failOn string

const (
	onUnknown     failOn = "unknown"
	onUnconverged failOn = "unconverged"
	never         failOn = "never"
)

func (f failOn) blocks(o report.Outcome) bool {
	return o != report.Converged && f != never && (f == onUnknown || o == report.Unconverged)
}

type inputs struct {
	options                   gate.Options
	purpose                   rules.StepPurpose
	failOn                    failOn
	upload, rescue, recursive bool
	save                      bool
	// hint is a line of the workflow's own, for whoever reads a blocked run.
	hint          string
	artifactName  string
	retentionDays string
}

// A form reads inputs and collects what is wrong with them, so that one run names every mistake.
type form struct {
	runner Runner
	errs   []error
}

func readInputs(runner Runner) (inputs, error) {
	f := &form{runner: runner}
	live := strings.ToLower(f.choice("live", append([]string{"auto"}, booleans...)...))
	in := inputs{
		purpose: rules.StepPurpose{
			SharedWaivers: true, LiveIfNeeded: live == "auto", Workspace: f.text("path") == defaults["path"], Preview: f.boolean("diff"),
		},
		options: gate.Options{
			Dir: f.path("path"), Top: true, Live: live == "true", CI: gate.DetectCI(runner.Getenv),
			Allow: f.codes("allow"), Forbid: f.codes("forbid"), Since: f.path("since"),
			Precious: splitList(f.text("precious")), Disposable: splitList(f.text("disposable")), Targets: splitList(f.text("target")),
		},
		failOn: failOn(f.choice("fail-on", string(onUnknown), string(onUnconverged), string(never))),
		upload: f.boolean("upload"), rescue: f.boolean("rescue"), recursive: f.boolean("recursive"),
		save: f.boolean("save"), hint: f.text("hint"),
		artifactName: f.artifactName(), retentionDays: f.retentionDays(),
	}
	in.options.Config, in.options.ConfigCommit = f.config()
	if in.recursive && in.options.Config != "" && in.options.ConfigCommit != "" {
		f.reject("config", "an absolute path, since recursive reads checkouts that lack the commit which triggered the run")
	}
	return in, errors.Join(f.errs...)
}

func (f *form) text(name string) string { return cmp.Or(f.runner.Input(name), defaults[name]) }

// path starts at the workspace.
func (f *form) path(name string) string {
	given, workspace := f.text(name), f.runner.Getenv("GITHUB_WORKSPACE")
	if given == "" || workspace == "" || filepath.IsAbs(given) {
		return given
	}
	return filepath.Join(workspace, given)
}

func (f *form) codes(name string) []verdict.Code {
	var codes []verdict.Code
	for _, item := range splitList(f.text(name)) {
		codes = append(codes, verdict.Code(item))
	}
	return codes
}

func (f *form) reject(name, allowed string) {
	f.errs = append(f.errs, fmt.Errorf("input %s: %q is not allowed: give %s", name, words.Line(f.text(name)), allowed))
}

func (f *form) choice(name string, choices ...string) string {
	if !slices.Contains(choices, f.text(name)) {
		f.reject(name, "one of "+strings.Join(choices, ", "))
	}
	return f.text(name)
}

// booleans are the spellings of YAML 1.2, which GitHub's own actions take too.
var booleans = []string{"true", "True", "TRUE", "false", "False", "FALSE"}

func (f *form) boolean(name string) bool {
	return strings.EqualFold(f.choice(name, booleans...), "true")
}

func (f *form) retentionDays() string {
	const name, most = "retention-days", 400
	days, err := strconv.Atoi(cmp.Or(f.text(name), "0"))
	if err != nil || days < 0 || days > most {
		f.reject(name, fmt.Sprintf("a whole number from 1 to %d, or 0 for the repository's setting", most))
	}
	return strconv.Itoa(days)
}

var notInSlug = lazy.Regexp(`[^A-Za-z0-9_-]+`)

// artifactName is random by default: nothing that a step can see tells all the
// legs of a matrix and the repeats of a step apart, and a repeated name fails.
func (f *form) artifactName() string {
	const name, forbidden, longest = "artifact-name", `":<>|*?\/`, 200
	given := f.text(name)
	if given == "" {
		job := cmp.Or(notInSlug().ReplaceAllString(f.runner.Getenv("GITHUB_JOB"), "-"), "job")
		return "converge-gate-" + job + "-" + randomName()
	}
	if strings.ContainsAny(given, forbidden) || !words.Printable(given) || len(given) > longest {
		f.reject(name, fmt.Sprintf("one line of at most %d bytes with none of %s", longest, forbidden))
	}
	return given
}

func randomName() string { return strings.ToLower(rand.Text()[:10]) }

// config keeps the workspace out of it, where the steps being judged could have
// written their own waivers. Only an absolute path is read from the disk.
func (f *form) config() (file, commit string) {
	const name = "config"
	file, commit = f.text(name), f.runner.Getenv("GITHUB_SHA")
	if filepath.IsAbs(file) {
		return file, ""
	}
	if file != "" {
		file = path.Clean(strings.ReplaceAll(file, `\`, "/"))
		if !filepath.IsLocal(file) || file == "." || !words.Printable(file) {
			f.reject(name, "the path of a file from the top of the repository, or an absolute path")
		}
	}
	return file, commit
}

// splitList splits at newlines and commas, but not at a glob's own: *.{pem,key} or a\,b.
func splitList(s string) []string {
	var items []string
	for line := range strings.Lines(s) {
		start, depth := 0, 0
		for i := 0; i < len(line); i++ {
			switch c := line[i]; {
			case c == '\\':
				i++
			case c == '{':
				depth++
			case c == '}' && depth > 0:
				depth--
			case c == ',' && depth == 0:
				items, start = append(items, strings.TrimSpace(line[start:i])), i+1
			}
		}
		items = append(items, strings.TrimSpace(line[start:]))
	}
	return slices.DeleteFunc(items, func(item string) bool { return item == "" })
}

// asInput words the gate's complaint about a flag as one about the input of the same name.
func asInput(err error) error {
	var bad rules.FlagError
	if !errors.As(err, &bad) {
		return err
	}
	if _, isInput := defaults[bad.Flag]; !isInput {
		return err
	}
	return fmt.Errorf("input %s: %w", bad.Flag, bad.Cause)
}
