package action_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

func TestMain(m *testing.M) { gittest.Main(m) }

// A job is a workspace as actions/checkout leaves it after a push. Its scripts run there.
type job struct {
	*gittest.World
	t                    *testing.T
	workspace, temp, sha string
}

// newJob runs the script in another clone first, to shape the commit that triggers the job.
func newJob(t *testing.T, script string) *job {
	t.Helper()
	w := gittest.New(t)
	j := &job{World: w, t: t, workspace: w.Root + "/work/ws", temp: w.Root + "/temp"}
	j.sha = w.In(w.Clone, script+"\npublish >/dev/null; git rev-parse HEAD")
	w.In(w.Root, `
		mkdir temp
		git init -q work/ws
		cd work/ws
		git remote add origin "file://$FORGE"
		git fetch -q --no-tags --depth=1 origin +`+j.sha+`:refs/remotes/origin/main
		git checkout -q -B main origin/main`)
	return j
}

func (j *job) sh(script string) string {
	j.t.Helper()
	return j.In(j.workspace, script)
}

// A result is what the runner would make of a step.
type result struct {
	exit         int
	log, summary string
	commands     []command
	outputs      map[string]string
}

type command struct{ name, title, data string }

// gate runs converge-gate action with more variables, each as NAME=value.
func (j *job) gate(env ...string) result {
	j.t.Helper()
	return j.step([]string{gittest.Binary(j.t), "action"}, env...)
}

func (j *job) step(argv []string, env ...string) result {
	j.t.Helper()
	files := j.t.TempDir()
	outputs, summary := filepath.Join(files, "output"), filepath.Join(files, "summary")
	write(j.t, outputs, "")
	write(j.t, summary, "")
	cmd := j.Command(j.workspace, argv[0], argv[1:]...)
	cmd.Env = append(cmd.Env, "GITHUB_ACTIONS=true", "GITHUB_JOB=build", "GITHUB_SHA="+j.sha, "GITHUB_WORKSPACE="+j.workspace,
		"RUNNER_TEMP="+j.temp, "GITHUB_OUTPUT="+outputs, "GITHUB_STEP_SUMMARY="+summary)
	cmd.Env = append(cmd.Env, env...)
	ran := gittest.Run(j.t, cmd)
	log := ran.Stdout + ran.Stderr
	return result{ran.Exit, log, read(j.t, summary), parseCommands(log), parseOutputs(j.t, read(j.t, outputs))}
}

// annotations returns the commands of one level.
func (r result) annotations(level string) []command {
	var found []command
	for _, c := range r.commands {
		if c.name == level {
			found = append(found, c)
		}
	}
	return found
}

func (r result) titles(level string) []string {
	var titles []string
	for _, c := range r.annotations(level) {
		titles = append(titles, c.title)
	}
	return titles
}

func (r result) expect(t *testing.T, exit int, outcome string) {
	t.Helper()
	if r.exit != exit || r.outputs["outcome"] != outcome {
		t.Fatalf("got exit %d and %q, want exit %d and %q:\n%s", r.exit, r.outputs["outcome"], exit, outcome, r.log)
	}
}

var (
	newCommand = regexp.MustCompile(`^::([a-z-]+)(?: (.*?))?::(.*)`)
	oldCommand = regexp.MustCompile(`##\[([^\] ]*)`)
	unescape   = strings.NewReplacer("%0D", "\r", "%0A", "\n", "%25", "%")
)

// parseCommands reads a log as the runner does: a lone CR ends a line, "::" counts
// after any white space, and "##[" counts anywhere.
func parseCommands(log string) []command {
	var found []command
	for _, line := range strings.FieldsFunc(log, func(r rune) bool { return r == '\r' || r == '\n' }) {
		if m := newCommand.FindStringSubmatch(strings.TrimLeftFunc(line, unicode.IsSpace)); m != nil {
			title, _, _ := strings.Cut(strings.TrimPrefix(m[2], "title="), ",")
			title = strings.NewReplacer("%3A", ":", "%2C", ",").Replace(title)
			found = append(found, command{m[1], unescape.Replace(title), unescape.Replace(m[3])})
		}
		if m := oldCommand.FindStringSubmatch(line); m != nil {
			found = append(found, command{name: "##[" + m[1], data: line})
		}
	}
	return found
}

// parseOutputs reads name=value and name<<delimiter, and fails where the runner would, or on a repeated name.
func parseOutputs(t *testing.T, file string) map[string]string {
	t.Helper()
	outputs := map[string]string{}
	for file != "" {
		var line string
		line, file, _ = strings.Cut(file, "\n")
		name, value, ok := strings.Cut(line, "=")
		if before, delimiter, long := strings.Cut(line, "<<"); long && len(before) < len(name) {
			name = before
			value, file, ok = strings.Cut(file, "\n"+delimiter+"\n")
		}
		if _, repeated := outputs[name]; !ok || repeated {
			t.Fatalf("bad or repeated output: %q", line)
		}
		outputs[name] = value
	}
	return outputs
}

// rendered returns the text of every element of a summary, by the element's name.
func rendered(t *testing.T, source string) map[string][]string {
	t.Helper()
	var page bytes.Buffer
	gfm := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	if err := gfm.Convert([]byte(source), &page); err != nil {
		t.Fatal(err)
	}
	root, err := html.Parse(&page)
	if err != nil {
		t.Fatal(err)
	}
	elements := map[string][]string{}
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			continue
		}
		var text strings.Builder
		for inner := range n.Descendants() {
			if inner.Type == html.TextNode {
				text.WriteString(inner.Data)
			}
		}
		elements[n.Data] = append(elements[n.Data], text.String())
	}
	return elements
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
		t.Fatal(err)
	}
}

func names(t *testing.T, dir string) []string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, entry := range entries {
		all = append(all, entry.Name())
	}
	return all
}

func snapshot(t *testing.T, dir string) map[string]string {
	t.Helper()
	state, err := gittest.Snapshot(dir)
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func contains(t *testing.T, what, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%s", what, want, text[:min(len(text), 6000)])
		}
	}
}
