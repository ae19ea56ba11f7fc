package bench

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

var savedWorkloads = []workload{
	{name: "small", files: 200, dirs: 10, commits: 100},
	{name: "large", files: 50_000, dirs: 500, commits: 5000},
}

// BenchmarkSave times save, and git add, commit and push of the same work, by turns, and reports the medians.
// Each has a clone and a remote of its own. The remotes are on this disk, so no network hides the gate's own time.
func BenchmarkSave(b *testing.B) {
	binary := released(b)
	for _, w := range savedWorkloads {
		b.Run(w.name, func(b *testing.B) {
			source, runs := w.build(b)[0], b.TempDir()
			forSave, forGit := cloneWithRemote(b, source), cloneWithRemote(b, source)
			var saveTimes, gitTimes []float64
			for b.Loop() {
				round := len(saveTimes)
				w.doWork(b, forSave.Clone, round)
				saveTimes = append(saveTimes, timed(func() {
					if out, err := exec.Command(binary, "save", "--yes", "--transcript-dir", runs, "-C", forSave.Clone).CombinedOutput(); err != nil {
						b.Fatalf("save: %v\n%s", err, out)
					}
				}))
				w.doWork(b, forGit.Clone, round)
				gitTimes = append(gitTimes, timed(func() {
					git(b, forGit.Clone, "add", "-A")
					git(b, forGit.Clone, "commit", "-q", "-m", "work")
					git(b, forGit.Clone, "push", "-q")
				}))
				saved := git(b, forSave.Forge, "for-each-ref", "--format=%(tree)", "refs/checkpoints")
				if pushed := git(b, forGit.Forge, "rev-parse", "HEAD^{tree}"); saved != pushed {
					b.Fatalf("save pushed the tree %q, and git %q", saved, pushed)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(saveTimes), "save-ms")
			b.ReportMetric(median(gitTimes), "git-ms")
			b.ReportMetric(median(saveTimes)/median(gitTimes), "x-git")
		})
	}
}

// cloneWithRemote copies a repository to a new remote, and clones that.
func cloneWithRemote(b *testing.B, source string) *gittest.World {
	world := gittest.Empty(b)
	git(b, world.Root, "clone", "-q", "--bare", source, world.Forge)
	git(b, world.Root, "clone", "-q", "file://"+world.Forge, world.Clone)
	// An index as young as its files makes every status read them all.
	world.In(world.Clone, "sleep 2; git status >/dev/null")
	return world
}

// doWork edits five tracked files and writes three source files of 100 lines, with other text in each round.
func (w workload) doWork(b *testing.B, clone string, round int) {
	files := map[string]string{}
	for file := range 5 {
		files[w.path(file)] = text(file, fmt.Sprint("round ", round), 3)
	}
	for file := range 3 {
		var code strings.Builder
		for line := range 50 {
			fmt.Fprintf(&code, "def step_%d_%d(items):\n    return [item + %d for item in items]\n", file, line, round)
		}
		files[fmt.Sprintf("dir%03d/new.py", file)] = code.String()
	}
	for name, content := range files {
		if err := os.WriteFile(clone+"/"+name, []byte(content), 0o644); err != nil {
			b.Fatal(err)
		}
	}
}
