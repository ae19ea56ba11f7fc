package bench

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

var keepIn = flag.String("workloads", "", "keep the generated repositories in this directory, and use them again")

func TestMain(m *testing.M) { gittest.Main(m) }

// A workload is the shape of one generated repository.
type workload struct {
	name                    string
	worktrees, dirty        int
	files, dirs             int
	commits                 int
	branches, unpushed      int
	ignoredDir              string
	ignoredFiles, forkDepth int
	// stack is how many commits of 40 new files lie on a pushed branch, with 200 unpushed branches on top.
	stack int
	// oneLine makes each file a single line, so that each edit on main conflicts with the edits of a branch.
	oneLine bool
	// fetched gives each worktree the FETCH_HEAD that a plain git fetch would have left there.
	fetched bool
}

var base = workload{name: "base", worktrees: 72, dirty: 8, files: 1000, dirs: 40, commits: 20_000, branches: 1000, unpushed: 100}

func (w workload) with(name string, change func(*workload)) workload {
	w.name = name
	change(&w)
	return w
}

func (w workload) path(file int) string {
	return fmt.Sprintf("dir%03d/file%06d.txt", file%w.dirs, file)
}

// content returns what one revision of a file has.
func (w workload) content(file int, revision string, line int) string {
	if w.oneLine {
		return fmt.Sprintf("file %d revision %s\n", file, revision)
	}
	return text(file, revision, line)
}

// text returns thirty lines, of which one tells the revision.
func text(file int, revision string, line int) string {
	var b strings.Builder
	for i := range 30 {
		if i == line {
			fmt.Fprintf(&b, "revision %s\n", revision)
		} else {
			fmt.Fprintf(&b, "file %d line %d\n", file, i)
		}
	}
	return b.String()
}

// history writes a fast-import stream. Each commit on main edits one file. Each
// branch has three commits that edit a file which main edits too, and the
// branches fork evenly from the last forkDepth commits, or from all of them.
func (w workload) history(out *bufio.Writer) {
	const start = 1_700_000_000
	commit := func(ref string, mark, at, from int) {
		fmt.Fprintf(out, "commit %s\nmark :%d\ncommitter Gate Test <test@example.invalid> %d +0000\ndata 7\nchange\n", ref, mark, start+at)
		if from > 0 {
			fmt.Fprintf(out, "from :%d\n", from)
		}
	}
	write := func(file int, content string) {
		fmt.Fprintf(out, "M 100644 inline %s\ndata %d\n%s\n", w.path(file), len(content), content)
	}
	commit("refs/heads/main", 1, 0, 0)
	ignores := ".claude/worktrees/\nnode_modules/\nbuild/\n"
	fmt.Fprintf(out, "M 100644 inline .gitignore\ndata %d\n%s\n", len(ignores), ignores)
	for file := range w.files - 1 {
		write(file, w.content(file, "0", 3))
	}
	for i := 2; i <= w.commits; i++ {
		commit("refs/heads/main", i, i*600, 0)
		file := i * 7 % (w.files - 1)
		write(file, w.content(file, fmt.Sprint(i), 3))
	}
	fmt.Fprintf(out, "reset refs/remotes/origin/main\nfrom :%d\n", w.commits)
	depth := w.commits
	if w.forkDepth > 0 {
		depth = w.forkDepth
	}
	mark := w.commits
	for b := range w.branches {
		fork, file := w.commits-b*depth/w.branches, b*13%(w.files-1)
		for i, from := 1, fork; i <= 3; i, from = i+1, 0 {
			mark++
			commit(fmt.Sprintf("refs/heads/topic-%d", b), mark, fork*600+i, from)
			write(file, w.content(file, fmt.Sprint(b, "-", i), 20))
		}
		if w.unpushed == 0 || b%(w.branches/w.unpushed) != 1 {
			fmt.Fprintf(out, "reset refs/remotes/origin/topic-%d\nfrom :%d\n", b, mark)
		}
	}
	if w.stack == 0 {
		return
	}
	add := func(name string) { fmt.Fprintf(out, "M 100644 inline %s\ndata %d\n%s\n", name, len(name), name) }
	for i, from := 0, w.commits-1; i < w.stack; i, from = i+1, 0 {
		mark++
		commit("refs/remotes/origin/stack", mark, w.commits*600+i, from)
		for file := range 40 {
			add(fmt.Sprintf("stack/%d/%d.txt", i, file))
		}
	}
	for b := range stacked {
		commit(fmt.Sprintf("refs/heads/stacked-%d", b), mark+1+b, w.commits*600+w.stack, mark)
		add(fmt.Sprintf("stacked-%d.txt", b))
	}
}

const stacked = 200

// atRisk counts the holdings that are.
func (w workload) atRisk() int {
	if w.stack > 0 {
		return w.dirty + w.unpushed + stacked
	}
	return w.dirty + w.unpushed
}

// build returns the working trees of the workload, the clone first.
func (w workload) build(t testing.TB) []string {
	t.Helper()
	world := gittest.Empty(t)
	if *keepIn != "" {
		world.Root = filepath.Join(*keepIn, w.name)
		world.Clone = world.Root + "/repos/ws"
	}
	trees := []string{world.Clone}
	for i := range w.worktrees {
		trees = append(trees, fmt.Sprintf("%s/.claude/worktrees/w%d", world.Clone, i))
	}
	if _, err := os.Stat(world.Root + "/built"); err == nil {
		return trees
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(os.MkdirAll(world.Clone, 0o755))
	stream, err := os.Create(world.Root + "/history")
	must(err)
	out := bufio.NewWriter(stream)
	w.history(out)
	must(out.Flush())
	must(stream.Close())
	// fast-import leaves poor deltas, which no fetched or collected repository has.
	world.In(world.Clone, fmt.Sprintf(`
		git init -q . && git remote add origin https://forge.invalid/ws.git
		git fast-import --quiet <../../history && rm ../../history
		git repack -q -a -d -f && git pack-refs --all && git reset -q --hard
		for i in $(seq 0 %d); do git worktree add -q .claude/worktrees/w$i topic-$i; done
		for i in $(seq 0 %d); do echo edit >>.claude/worktrees/w$i/%s; echo new >.claude/worktrees/w$i/new.txt; done`,
		w.worktrees-1, w.dirty-1, w.path(0)))
	if w.fetched {
		world.In(world.Clone, `for dir in .git/worktrees/*; do
			git for-each-ref --format="%(objectname)%09not-for-merge%09branch '%(refname:lstrip=3)' of https://forge.invalid/ws" refs/remotes >$dir/FETCH_HEAD
		done`)
	}
	for i := range w.ignoredFiles {
		name := fmt.Sprintf("%s/%s/package%d/module%d.js", trees[len(trees)-1], w.ignoredDir, i/100, i)
		must(os.MkdirAll(filepath.Dir(name), 0o755))
		must(os.WriteFile(name, []byte("x"), 0o644))
	}
	if _, timed := t.(*testing.B); timed {
		// An index as young as its files makes every status read them all.
		time.Sleep(1100 * time.Millisecond)
		for _, tree := range trees {
			world.In(tree, "git status >/dev/null")
		}
	}
	must(os.WriteFile(world.Root+"/built", nil, 0o644))
	return trees
}
