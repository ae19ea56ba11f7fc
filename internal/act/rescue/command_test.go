//go:build unix

package rescue_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/converge-gate/converge-gate/internal/act/rescue"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
)

// command runs a script in which $GATE is the built program, and checks how it ends.
func (x *trial) command(script string, exit int, says string) gittest.Result {
	x.t.Helper()
	cmd := x.Command(x.Clone, "sh", "-c", script)
	cmd.Env = append(cmd.Env, "GATE="+gittest.Binary(x.t))
	got := gittest.Run(x.t, cmd)
	if got.Exit != exit || !strings.Contains(got.Stdout+got.Stderr, says) {
		x.t.Errorf("%s: want exit %d and %q, got %+v", script, exit, says, got)
	}
	return got
}

const rescueCommand = `"$GATE" rescue --no-transcript --out "$ROOT/out"`

func TestExitCodes(t *testing.T) {
	x := start(t, `echo x >ignored.env`)
	x.command(rescueCommand, 0, "nothing to rescue")
	x.command(`"$GATE" rescue`, 2, `"out" not set`)
	x.command(`"$GATE" rescue --out ''`, 2, "needs an output directory")
	x.command(`"$GATE" rescue --out here`, 2, "is inside")
	for _, size := range []string{"0", "-1", "lots", "9EiB"} {
		x.command(rescueCommand+" --max-size="+size, 2, "give a size above zero")
	}
	x.command(`mkdir "$ROOT/plain"; `+rescueCommand+` "$ROOT/plain"`, 3, "nothing was written")
	x.Sh(`seq 1000 >new`)
	x.command(rescueCommand+" --max-size 1KiB", 3, "past its limit of 1.0 KiB")
	x.noOutput()
	x.Sh(`mkdir ../stray; echo x >../stray/x`)
	x.command(rescueCommand, 3, "incomplete: saved 1 ref in 1 bundle; 1 thing could not be saved")
	x.command(rescueCommand, 2, "never overwritten")
}

func TestTheUsersSettingsAlterNoByte(t *testing.T) {
	x := start(t, `
		printf 'dos\r\n' >dos; printf 'unix\n' >unix
		cp "$HOME/.gitconfig" "$ROOT/global"; echo '* text filter=shout' >"$ROOT/attributes"
		git config -f "$ROOT/global" core.autocrlf true; git config -f "$ROOT/global" core.attributesFile "$ROOT/attributes"
		git config -f "$ROOT/global" filter.shout.clean 'tr a-z A-Z'`)
	got := x.command(`GIT_CONFIG_GLOBAL="$ROOT/global" GIT_INDEX_FILE="$ROOT/index" GIT_OBJECT_DIRECTORY="$ROOT" `+rescueCommand+" --format json", 0, rescue.Schema)
	var result rescue.Result
	if err := json.Unmarshal([]byte(got.Stdout), &result); err != nil {
		t.Fatal(err)
	}
	x.In(x.Root, `git clone -q "file://$FORGE" elsewhere/fresh; git -C elsewhere/fresh config core.autocrlf true`)
	x.restore(result)
	x.sameTree(x.Tree, "a")
}

func TestAWriteThatFailsLeavesNothing(t *testing.T) {
	for name, script := range map[string]string{"of a file": "", "of the bundle": "git add big; git commit -qm big"} {
		t.Run(name, func(t *testing.T) {
			x := start(t, "head -c 500000 /dev/urandom >big; "+script)
			x.command("ulimit -f 100; "+rescueCommand, 3, "file too large")
			x.noOutput()
		})
	}
}

// withGit returns a prefix for commands that puts a script in front of git.
func (x *trial) withGit(script string) string {
	x.t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		x.t.Fatal(err)
	}
	x.In(x.Root, "mkdir bin; cat >bin/git <<'END'\n#!/bin/sh\ngit='"+git+"'\n"+script+"\nexec \"$git\" \"$@\"\nEND\nchmod +x bin/git")
	return `PATH="$ROOT/bin:$PATH" `
}

func TestABadBundleIsNeverCalledSaved(t *testing.T) {
	for name, fault := range map[string]string{
		"cut short":      `"$git" "$@" | head -c 100`,
		"lacking a blob": `sed '$d' | "$git" "$@"`,
	} {
		t.Run(name, func(t *testing.T) {
			x := start(t, `echo x >new`)
			x.command(x.withGit(`case "$*" in *pack-objects*) `+fault+`; exit 0; esac`)+rescueCommand, 3, "work.bundle failed its verification")
			x.noOutput()
		})
	}
}

func TestAKilledRescueDoesNotLookWhole(t *testing.T) {
	x := start(t, `echo x >new`)
	x.command(x.withGit(`case "$*" in *index-pack*) kill -KILL $PPID; exit 1; esac`)+rescueCommand+`; ls "$ROOT/out"`, 0, "unfinished")
	x.same("what is left", "unfinished", x.In(x.out, "ls -A"))
	x.command(rescueCommand, 2, "not empty")
}
