package bench

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A fileShape is a working tree whose files, not its history, are the load.
type fileShape struct {
	name string
	fill func(testing.TB, *gittest.World)
	want report.Outcome
}

var fileShapes = []fileShape{
	{"10000-loose-copies", looseCopies(10_000), report.Removable},
	{"100000-loose-copies", looseCopies(100_000), report.Removable},
	{"1600-packages", packages(1600), report.Keep},
	{"16000-packages", packages(16_000), report.Keep},
	{"modified-4GiB", func(b testing.TB, w *gittest.World) {
		if err := os.Truncate(w.Tree+"/notes.txt", 4<<30); err != nil {
			b.Fatal(err)
		}
	}, report.Keep},
}

func writeFile(t testing.TB, name string) {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte("x\n"), 0o644); err != nil {
		t.Fatal(err)
	}
}

// looseCopies puts the same ignored files among the tracked ones of both working trees.
func looseCopies(n int) func(testing.TB, *gittest.World) {
	return func(t testing.TB, w *gittest.World) {
		w.Sh(`ignore '*.log'`)
		for i := range n {
			writeFile(t, fmt.Sprintf("%s/src/run-%d.log", w.Clone, i))
			writeFile(t, fmt.Sprintf("%s/src/run-%d.log", w.Tree, i))
		}
	}
}

// packages gives each package a tracked file, an ignored dist and four new files.
func packages(n int) func(testing.TB, *gittest.World) {
	return func(t testing.TB, w *gittest.World) {
		for i := range n {
			writeFile(t, fmt.Sprintf("%s/packages/p%d/package.json", w.Tree, i))
		}
		w.Sh(`git add packages; git commit -q -m packages; publish`)
		for i := range n {
			for _, name := range []string{"dist/index.js", "a.ts", "b.ts", "c.ts", "d.ts"} {
				writeFile(t, fmt.Sprintf("%s/packages/p%d/%s", w.Tree, i, name))
			}
		}
	}
}

// BenchmarkFiles times removable and one git status by turns, on a worktree with very many files or a very large one.
func BenchmarkFiles(b *testing.B) {
	binary := released(b)
	for _, shape := range fileShapes {
		b.Run(shape.name, func(b *testing.B) {
			w, runs := gittest.New(b), b.TempDir()
			shape.fill(b, w)
			removable := func() *exec.Cmd {
				return exec.Command(binary, "removable", "--format", "json", "--transcript-dir", runs, w.Tree)
			}
			result, peak := inspect(b, removable())
			info, err := os.Stat(result.Transcript)
			if err != nil || result.Outcome != shape.want {
				b.Fatalf("%s, %v", result.Outcome, err)
			}
			var gateTimes, statusTimes []float64
			for b.Loop() {
				gateTimes = append(gateTimes, timed(func() { _ = removable().Run() }))
				statusTimes = append(statusTimes, timed(func() { git(b, w.Tree, append([]string{"--no-optional-locks"}, status...)...) }))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(gateTimes), "gate-ms")
			b.ReportMetric(median(statusTimes), "status-ms")
			b.ReportMetric(peak, "peak-MiB")
			b.ReportMetric(float64(info.Size())/1024, "transcript-KiB")
		})
	}
}

func TestQuestionsAreConstantInPackagesAndFiles(t *testing.T) {
	count := func(n int) int {
		w := gittest.New(t)
		packages(n)(t, w)
		looseCopies(n)(t, w)
		var out bytes.Buffer
		if _, err := gate.Removable(t.Context(), gate.Options{TranscriptTo: &out}, w.Tree); err != nil {
			t.Fatal(err)
		}
		recorded, err := transcripts.Read(&out)
		if err != nil {
			t.Fatal(err)
		}
		return len(recorded.Probes)
	}
	if few, many := count(3), count(60); many != few {
		t.Errorf("twenty times the files take %d questions, want %d as before", many, few)
	}
}

// BenchmarkHostileAnswers gives the rules answers that no repository would, as a forged transcript can.
func BenchmarkHostileAnswers(b *testing.B) {
	deep := func(prefix string, depth, n int) string {
		var records strings.Builder
		for i := range n {
			fmt.Fprintf(&records, "%s%d/%sf\x00", prefix, i, strings.Repeat("a/", depth))
		}
		return records.String()
	}
	const entry = "f H 100644 - 0\t"
	for _, c := range []struct {
		name string
		op   probe.Op
		more string
	}{
		{"repeated-status-record", probe.Status, strings.Repeat("? a\x00", 4<<20)},
		{"deep-status-path", probe.Status, deep("? ", 50_000, 1)},
		{"deep-index-path", probe.Index, deep(entry, 50_000, 1)},
		{"many-deep-status-paths", probe.Status, deep("! ", 40, 190_000)},
		{"many-deep-index-paths", probe.Index, deep(entry, 500, 16_000)},
		{"many-index-directories", probe.Index, deep(entry, 6, 500_000)},
		{"most-index-directories-allowed", probe.Index, deep(entry, 2, 200_000)},
		{"most-status-directories-allowed", probe.Status, deep("! ", 2, 200_000)},
	} {
		b.Run(c.name, func(b *testing.B) {
			w := gittest.New(b)
			o := gate.Options{NoTranscript: true, Wrap: func(runner probe.Asker) probe.Asker {
				return probe.AskerFunc(func(ctx context.Context, questions []probe.Question) []probe.Answer {
					answers := runner.Ask(ctx, questions)
					for i, q := range questions {
						if q.Op != c.op || q.Path == w.Clone || q.Path == w.Clone+"/.git/index" {
							continue
						}
						// A listing has to keep its end record last.
						records, isListing := strings.CutSuffix(answers[i].Stdout, "\x00.\x00")
						answers[i].Stdout += c.more
						if isListing {
							answers[i].Stdout = records + "\x00" + c.more + ".\x00"
						}
					}
					return answers
				})
			}}
			for b.Loop() {
				if _, err := gate.Removable(b.Context(), o, w.Tree); err != nil {
					b.Fatal(err)
				}
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys>>20), "peak-so-far-MiB")
		})
	}
}
