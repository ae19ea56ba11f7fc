package cases

import (
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

//go:embed fixture.sh
var fixtureFunctions string

// seedRest makes the seeded clone and forge behave as a real clone and forge do.
const seedRest = `
git -C "$CLONE" remote set-head origin main
git -C "$FORGE" config uploadpack.allowAnySHA1InWant true
git -C "$FORGE" config uploadpack.allowFilter true
`

// setUp cuts the script off from the machine's git config, identity and clock.
func (s *script) setUp(e *testscript.Env) error {
	if runtime.GOOS == "windows" {
		s.Skip("the fixtures need a Unix shell, symlinks and permissions")
	}
	const site = ".claude/worktrees/a"
	root, home := e.WorkDir+"/world", e.WorkDir+"/home"
	clone := root + "/repos/ws"
	env, config, _ := s.Variant.settings()
	e.Vars = slices.Concat(e.Vars, env, []string{
		"HOME=" + home, "GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=true", "LC_ALL=C", "TZ=UTC",
		"ROOT=" + root, "FORGE=" + root + "/forge.git", "BARE=" + root + "/repos/.bare", "JOB=" + root + "/job",
		"CLONE=" + clone, "SITE=" + site, "TREE=" + clone + "/" + site, "ADMIN=" + clone + "/.git/worktrees/a",
		"INNER=" + site + "/.claude/worktrees/b", "CHILD=" + clone + "/" + site + "/.claude/worktrees/b",
	})
	s.env = slices.Clone(e.Vars)
	// Sample hooks and fsync would take most of a script's time.
	config += "[init]\n\ttemplateDir = " + home + "/template\n[core]\n\tfsync = none\n"
	for file, text := range map[string]string{
		home + "/.gitconfig": gittest.Config + config, home + "/template/info/exclude": "", e.WorkDir + "/clock": "1767225600\n",
	} {
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			return err
		}
	}
	return os.Mkdir(root, 0o755)
}

// build seeds the world, runs a fixture in its worktree, and leaves the script in the clone.
func (s *script) build(ts *testscript.TestScript, args []string) {
	_, _, check := s.Variant.settings()
	fixture := ""
	for _, name := range args {
		fixture += ts.ReadFile(ts.Getenv("WORK") + "/" + name)
	}
	s.shell(ts, "cd \"$ROOT\"\n"+gittest.Seed+seedRest+"cd \"$TREE\"\n"+check+fixture)
	ts.Check(ts.Chdir(ts.Getenv("CLONE")))
}

func (s *script) shell(ts *testscript.TestScript, text string) {
	if err := ts.Exec("sh", "-c", gittest.Functions+fixtureFunctions+text); err != nil {
		// What the gate says of half a fixture is evidence of nothing.
		ts.Logf("FAIL: the fixture could not be built: %v", err)
		s.FailNow()
	}
}

// need skips the case on a machine that lacks a program, root or a list of processes.
func (s *script) need(_ *testscript.TestScript, args []string) {
	switch what := args[0]; what {
	case "root":
		if os.Geteuid() != 0 {
			s.Skip("only root can give files to another user")
		}
	case "processes":
		if _, err := os.Readlink("/proc/self/cwd"); err != nil {
			s.Skip("processes cannot be listed here")
		}
	default:
		if _, err := exec.LookPath(what); err != nil {
			s.Skip(what + " is not installed")
		}
	}
}

// with sets variables for the gate alone. NAME=<FILE takes the value from a file.
func (s *script) with(ts *testscript.TestScript, args []string) {
	for _, arg := range args {
		if name, file, found := strings.Cut(arg, "=<"); found {
			arg = name + "=" + strings.TrimSpace(ts.ReadFile(file))
		}
		s.env = append(s.env, arg)
	}
}

// deny makes a path unreadable while the gate runs. Under root the gate then runs
// as another user, who would silently get the next git on PATH if this one is private.
func (s *script) deny(ts *testscript.TestScript, args []string) {
	git, err := exec.LookPath("git")
	ts.Check(err)
	for dir := filepath.Dir(git); os.Geteuid() == 0 && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.Mode()&0o001 == 0 {
			s.Skip("other users cannot run " + git + ": install it outside " + dir)
		}
	}
	s.denied = append(s.denied, ts.MkAbs(args[0]))
}

// hold takes an advisory lock until the script ends.
func (s *script) hold(ts *testscript.TestScript, args []string) {
	f, err := os.Create(ts.MkAbs(args[0]))
	ts.Check(err)
	ts.Defer(func() { _ = f.Close() })
	ts.Check(flock(f))
}
