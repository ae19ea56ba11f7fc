package bench

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

var workloads = []workload{
	base,
	base.with("recent-forks", func(w *workload) { w.forkDepth = 2000 }),
	base.with("one-line-files", func(w *workload) { w.oneLine = true }),
	base.with("fetched-everywhere", func(w *workload) { w.fetched = true }),
	{name: "ci-checkout", files: 5000, dirs: 200, commits: 1},
	base.with("720-worktrees", func(w *workload) { w.worktrees = 720 }),
	base.with("10000-branches", func(w *workload) { w.branches, w.unpushed = 10_000, 1000 }),
	base.with("200000-commits", func(w *workload) { w.commits = 200_000 }),
	{name: "100000-files", files: 100_000, dirs: 4000, commits: 1},
	base.with("200000-disposable", func(w *workload) { w.ignoredDir, w.ignoredFiles = "node_modules", 200_000 }),
	base.with("200000-ignored", func(w *workload) { w.ignoredDir, w.ignoredFiles = "build", 200_000 }),
	{name: "stacked-branches", files: 100, dirs: 4, commits: 10, stack: 500},
}

// released builds the gate as a release and the Action do. Without cgo it starts a little sooner.
func released(b *testing.B) string {
	path := filepath.Join(b.TempDir(), "converge-gate.exe") // Windows needs the ending
	build := gittest.Go("build", "-o", path, "./cmd/converge-gate")
	build.Env = append(slices.Clip(build.Env), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("building the gate: %v\n%s", err, out)
	}
	return path
}

// BenchmarkCheck times the built gate, with its transcript, and the floor by turns, and reports the medians.
func BenchmarkCheck(b *testing.B) {
	binary := released(b)
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			trees, runs := w.build(b), b.TempDir()
			gate := func() *exec.Cmd {
				return exec.Command(binary, "check", "--format", "json", "--transcript-dir", runs, trees[0])
			}
			result, peak := inspect(b, gate())
			var gateTimes, floorTimes, statusTimes []float64
			for b.Loop() {
				gateTimes = append(gateTimes, timed(func() { _ = gate().Run() }))
				floorTimes = append(floorTimes, timed(func() { floor(b, trees) }))
				statusTimes = append(statusTimes, timed(func() { git(b, trees[0], status...) }))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(gateTimes), "gate-ms")
			b.ReportMetric(median(floorTimes), "floor-ms")
			b.ReportMetric(median(statusTimes), "status-ms")
			b.ReportMetric(median(gateTimes)/median(floorTimes), "x-floor")
			if w.name == base.name {
				b.ReportMetric(timed(func() { loop(b, trees) }), "loop-ms")
			}
			b.ReportMetric(peak, "peak-MiB")
			describeTranscript(b, w, result)
		})
	}
}

// BenchmarkHook times the stop hook in a clean, pushed worktree and in one with unpushed commits. Its
// floor is that worktree's status and one walk from its HEAD, one after the other.
func BenchmarkHook(b *testing.B) {
	binary := released(b)
	for _, w := range workloads {
		if !slices.Contains([]string{base.name, "10000-branches", "fetched-everywhere"}, w.name) {
			continue
		}
		for state, number := range map[string]int{"pushed": 20, "unpushed": 21} {
			b.Run(w.name+"/"+state, func(b *testing.B) {
				tree, runs := w.build(b)[1+number], b.TempDir()
				var hookTimes, floorTimes []float64
				for b.Loop() {
					hook := exec.Command(binary, "hook", "--transcript-dir", runs)
					hook.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name": "Stop", "cwd": %q}`, tree))
					var out []byte
					hookTimes = append(hookTimes, timed(func() { out, _ = hook.CombinedOutput() }))
					if bytes.Contains(out, []byte("unpushed")) != (state == "unpushed") {
						b.Fatalf("the hook said: %s", out)
					}
					floorTimes = append(floorTimes, timed(func() {
						git(b, tree, status...)
						git(b, tree, "rev-list", "HEAD", "--not", "--remotes")
					}))
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(median(hookTimes), "hook-ms")
				b.ReportMetric(median(floorTimes), "floor-ms")
				b.ReportMetric(median(hookTimes)/median(floorTimes), "x-floor")
			})
		}
	}
}

var status = []string{"status", "--porcelain=v2", "-z", "--untracked-files=normal", "--ignored=matching"}

// floor is one status for each working tree and one walk of the history, spread over all cores.
func floor(b *testing.B, trees []string) {
	var group errgroup.Group
	group.SetLimit(runtime.NumCPU())
	group.Go(func() error {
		return exec.Command("git", "-C", trees[0], "rev-list", "--all", "--not", "--remotes").Run()
	})
	for _, tree := range trees {
		group.Go(exec.Command("git", append([]string{"-C", tree}, status...)...).Run)
	}
	if err := group.Wait(); err != nil {
		b.Fatal(err)
	}
}

// loop is what a clean-up script does: a status for each worktree and a walk for each branch.
func loop(b *testing.B, trees []string) {
	for _, tree := range trees {
		git(b, tree, status...)
	}
	for branch := range strings.FieldsSeq(git(b, trees[0], "for-each-ref", "--format=%(refname)", "refs/heads")) {
		git(b, trees[0], "rev-list", "--count", branch, "--not", "--remotes")
	}
}

func git(b *testing.B, dir string, args ...string) string {
	out, err := exec.Command("git", append([]string{"-C", dir}, args...)...).Output()
	if err != nil {
		b.Fatal(err)
	}
	return string(out)
}

func timed(run func()) float64 {
	start := time.Now()
	run()
	return float64(time.Since(start).Microseconds()) / 1000
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

// inspect runs the gate once, untimed, and returns its report and its peak memory.
func inspect(b *testing.B, gate *exec.Cmd) (result report.Report, peakMiB float64) {
	out, peakMiB := watchMemory(b, gate)
	if err := json.Unmarshal(out, &result); err != nil {
		b.Fatal(err)
	}
	return result, peakMiB
}

// watchMemory runs the gate, and watches its own peak memory: what wait reports would include git's.
// It is zero where there is no /proc.
func watchMemory(b *testing.B, gate *exec.Cmd) (stdout []byte, peakMiB float64) {
	var out bytes.Buffer
	gate.Stdout = &out
	if err := gate.Start(); err != nil {
		b.Fatal(err)
	}
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", gate.Process.Pid))
		m := highWater.FindSubmatch(status)
		if m == nil {
			break
		}
		kB, _ := strconv.Atoi(string(m[1]))
		peakMiB = float64(kB) / 1024
		time.Sleep(time.Millisecond)
	}
	_ = gate.Wait()
	return out.Bytes(), peakMiB
}

// describeTranscript also makes sure that what was timed is a whole reading with the right answer.
func describeTranscript(b *testing.B, w workload, result report.Report) {
	atRisk := 0
	for _, h := range result.Holdings {
		if h.AtRisk() {
			atRisk++
		}
	}
	if result.Outcome == report.Unknown || atRisk != w.atRisk() || len(result.Notes) > 0 {
		b.Fatalf("%s with %d holdings at risk and the notes %q, want %d and none", result.Outcome, atRisk, result.Notes, w.atRisk())
	}
	t, err := transcripts.Open(result.Transcript)
	if err != nil {
		b.Fatal(err)
	}
	info, err := os.Stat(result.Transcript)
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(t.End.GitProcesses), "processes")
	b.ReportMetric(float64(info.Size())/1024, "transcript-KiB")
}
