//go:build linux

package action_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

// An actRun is a finished workflow. Its steps and the stand-ins report through files in results.
type actRun struct {
	exit         int
	log, results string
	outputs      map[string]string
}

// act runs a workflow of testdata. It opens a socket to a public address at every
// start, so it only ever runs in a network namespace that has nothing but loopback.
func act(t *testing.T, workflow string) actRun {
	t.Helper()
	for _, tool := range []string{"act", "unshare", "ip", "bash"} {
		gittest.Need(t, tool)
	}
	isolate := []string{"-n", "sh", "-c", `ip link set lo up; exec "$@"`, "-"}
	if os.Getuid() != 0 {
		isolate = slices.Insert(isolate, 0, "--map-root-user")
	}
	if out, err := exec.Command("unshare", append(isolate, "true")...).CombinedOutput(); err != nil {
		gittest.Skip(t, "no network namespace can be made here: "+string(out))
	}

	j, results := newJob(t, ""), t.TempDir()
	testdata := filepath.Join(gittest.ProjectRoot(), "internal", "app", "action", "testdata")
	write(t, j.workspace+"/.github/workflows/test.yml", read(t, filepath.Join(testdata, workflow)))
	args := slices.Concat(isolate, []string{
		"env", "ACT_DISABLE_VERSION_CHECK=1",
		"act", "push", "-P", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--no-cache-server", "--cache-server-addr", "127.0.0.1",
		"--artifact-server-addr", "127.0.0.1", "--container-daemon-socket", "-", "-s", "GITHUB_TOKEN=dummy",
		"--local-repository", "YOUR-ORG/converge-gate@main=" + gittest.ProjectRoot(),
		"--local-repository", "stand-in/checkout@v7=" + testdata + "/checkout",
		"--local-repository", "actions/setup-go@v7=" + testdata + "/setup-go",
		"--local-repository", "actions/upload-artifact@v7=" + testdata + "/upload-artifact",
		"--local-repository", "actions/cache@v5=" + testdata + "/cache",
		"--env", "PREBUILT=" + gittest.Binary(t),
	})
	cmd := j.Command(j.workspace, "unshare", args...)
	cmd.Env = slices.Concat(cmd.Env, offlineGo(t), []string{
		"XDG_CACHE_HOME=" + j.temp, "RESULTS=" + results, "OLD_GO=" + oldGo(t), "REAL_GO=" + goEnv(t, "GOROOT") + "/bin",
		"COUNTING_GO=" + countingGo(t),
	})
	ran := gittest.Run(t, cmd)
	r := actRun{exit: ran.Exit, log: ran.Stdout + ran.Stderr, results: results}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(r.log)
		}
	})
	if err := json.Unmarshal([]byte(read(t, results+"/outputs.json")), &r.outputs); err != nil {
		t.Fatal(err)
	}
	return r
}

// countingGo returns a directory whose go writes the job's name to $RESULTS/builds for each build.
func countingGo(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	write(t, dir+"/go", `#!/bin/sh
		[ "$1" != build ] || echo "$GITHUB_JOB" >>"$RESULTS/builds"
		exec '`+goEnv(t, "GOROOT")+`/bin/go' "$@"`)
	return dir
}

func (r actRun) expect(t *testing.T, exit int, files []string, outputs map[string]string) {
	t.Helper()
	if diff := cmp.Diff(files, names(t, r.results)); diff != "" || r.exit != exit {
		t.Fatalf("got exit %d, want %d\n%s", r.exit, exit, diff)
	}
	for name, want := range outputs {
		if r.outputs[name] != want {
			t.Errorf("the output %s is %q, want %q", name, r.outputs[name], want)
		}
	}
}

func TestUnderActACleanCheckoutPasses(t *testing.T) {
	t.Parallel()
	r := act(t, "passing.yml")
	r.expect(t, 0, []string{"artifacts", "cache", "outputs.json", "retention", "status"},
		map[string]string{"outcome": "converged", "at-risk": "0", "unproved": "0", "rescue": "", "rescue-url": ""})
	artifacts := names(t, r.results+"/artifacts")
	if len(artifacts) != 3 || !slices.Contains(artifacts, filepath.Base(r.outputs["artifact-url"])) {
		t.Errorf("got the artifacts %v and the address %q", artifacts, r.outputs["artifact-url"])
	}
	if status := read(t, r.results+"/status"); status != "" {
		t.Errorf("the workspace changed:\n%s", status)
	}
}

func TestUnderActLeftoverWorkBlocksAndIsStillUploaded(t *testing.T) {
	t.Parallel()
	r := act(t, "blocking.yml")
	r.expect(t, 1, []string{"artifacts", "cache", "outputs.json", "retention", "setup-go"}, map[string]string{
		"outcome": "unconverged", "at-risk": "1", "unproved": "0",
		"artifact-url": "https://artifacts.invalid/evidence", "rescue-url": "https://artifacts.invalid/evidence-rescue",
	})
	got := [][]string{names(t, r.results+"/artifacts/evidence"), names(t, r.results+"/artifacts/evidence-rescue"), {read(t, r.results+"/retention")}}
	if diff := cmp.Diff([][]string{evidence, {"RESTORE.md", "manifest.json", "work.bundle"}, {"3\n3\n"}}, got); diff != "" {
		t.Error(diff)
	}
	contains(t, "the log", r.log, "Transcript SHA-256: "+r.outputs["digest"], "At risk")
	if v := gittest.Empty(t).Gate("", "verify", r.results+"/artifacts/evidence/transcript.jsonl"); v.Exit != 0 {
		t.Errorf("the uploaded transcript does not verify:\n%s%s", v.Stdout, v.Stderr)
	}
}

func TestUnderActTwoStepsBlockOnlyOnWhatIsNewAndBuildOnce(t *testing.T) {
	t.Parallel()
	r := act(t, "baseline.yml")
	r.expect(t, 1, []string{"builds", "cache", "harmless", "outputs.json"}, map[string]string{"outcome": "unconverged", "at-risk": "1"})
	// The second job builds nothing. The third finds the cache broken, and builds again.
	if diff := cmp.Diff([]string{"harmless\nworking\n", "converged\nconverged\n"}, []string{read(t, r.results+"/builds"), read(t, r.results+"/harmless")}); diff != "" {
		t.Error(diff)
	}
	contains(t, "the log", r.log, "allow: 'uncommitted:/work.go'")
}

func TestUnderActAGateThatCannotStartIsUnknown(t *testing.T) {
	t.Parallel()
	r := act(t, "unbuilt.yml")
	r.expect(t, 1, []string{"outputs.json"}, map[string]string{"outcome": "unknown", "at-risk": "0", "unproved": "1"})
	contains(t, "the log", r.log, "input binary: no such program")
}
