//go:build unix

package e2e

import (
	"runtime"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/verdict"
)

func codes(names ...verdict.Code) []verdict.Code { return names }

func TestRemediesForFiles(t *testing.T) {
	const conflict = `commit notes.txt WORK1; publish; cd "$TREE"; commit notes.txt WORK2; `
	testRemedies(t, []remedyCase{
		{name: "every kind of change", script: `
			echo IGNORED >a.env
			cd "$TREE"; echo WORK1 >notes.txt; echo WORK2 >new.py; mkdir -p deep/er dist; echo WORK3 >deep/er/new.py
			rm src/main.txt; ln -s nowhere link; git add -N link; echo IGNORED >dist/out; echo IGNORED >.qwen-session`},
		{name: "ignored file in a new directory", script: `mkdir new; echo WORK1 >new/a.py; echo IGNORED >new/a.env`},
		{name: "container worktree", script: `cd "$TREE"; commit a WORK1; echo WORK2 >b.py; containerize "$TREE"`},
		{name: "only the gitfile is a container's", script: `cd "$TREE"; echo WORK1 >a.py; echo 'gitdir: /container/ws/.git/worktrees/a' >.git`},
		{name: "detached container worktree", script: `
			cd "$TREE"; git checkout -q --detach; commit a WORK1; echo WORK2 >b.py; containerize "$TREE"`},
		{name: "core.worktree from a container", script: `
			commit a WORK1; echo WORK2 >b.py; echo WORK3 >"$TREE/b.py"; git config core.worktree /container/ws`},
		{name: "unborn HEAD", script: `cd "$TREE"; git checkout -q --orphan fresh; echo WORK1 >a.py`},
		{name: "no commit yet", script: `cd ..; rm -rf ws; git init -q ws; cd ws; git remote add origin "file://$FORGE"; echo WORK1 >a.py`},
		{name: "staged version differs", script: `cd "$TREE"; echo WORK1 >a; git add a; echo WORK2 >a`},
		{name: "staged, then deleted", script: `cd "$TREE"; echo WORK1 >a; git add a; rm a`},
		{name: "staged, then undone in the file", script: `cd "$TREE"; echo WORK1 >notes.txt; git add notes.txt; seq 1 20 >notes.txt`},
		{name: "intent to add", script: `cd "$TREE"; echo WORK1 >a; git add -N a`},
		{name: "merge conflict", options: gate.Options{Allow: codes("in-progress")},
			script: conflict + `git merge -q main >/dev/null || echo WORK3 >>notes.txt`},
		{name: "rebase conflict", options: gate.Options{Allow: codes("in-progress")},
			script: conflict + `git rebase -q main >/dev/null 2>&1 || echo WORK3 >>notes.txt`},
		{name: "conflict beside a staged version", options: gate.Options{Allow: codes("in-progress")}, script: conflict + `
			git merge -q main >/dev/null || true; echo WORK3 >a; git add a; echo WORK4 >a`},
		{name: "sparse checkout", script: `
			cd "$TREE"; commit docs/a one; publish; git sparse-checkout set --cone docs
			mkdir other; echo WORK2 >other/new.py; echo WORK3 >docs/a`},
		{name: "edit that stat data hides", options: gate.Options{Deep: true}, script: `
			cd "$TREE"; git config core.trustctime false
			commit a clean; touch -t 202001010000 a; git status >/dev/null; publish
			echo WORK1 >a; touch -t 202001010000 a`},
		{name: "gone directory with staged files", script: `cd "$TREE"; echo WORK1 >a; git add a; cd ..; rm -rf a`},
		{name: "gone directory with a conflict", script: `
			cd "$TREE"; git switch -q -c other; commit notes.txt WORK1; git switch -q feat
			echo WORK2 >notes.txt; git checkout -q -m other 2>/dev/null || true; git ls-files -u | grep -q .; cd ..; rm -rf a`},
		{name: "gone directory with a paused merge and an autostash", options: gate.Options{Allow: codes("in-progress")}, script: conflict + `
			echo WORK3 >new; git add new; git merge -q --autostash main >/dev/null 2>&1 || true; cd ..; rm -rf a`},
		{name: "gone directory with a file that we deleted and they edited", options: gate.Options{Allow: codes("in-progress")}, script: `
			commit notes.txt WORK1; cd "$TREE"; git rm -q notes.txt; git commit -q -m gone; git merge -q main >/dev/null || true; cd ..; rm -rf a`},
		{name: "gone directory with no commit yet", script: `cd "$TREE"; git checkout -q --orphan fresh; echo WORK1 >a; git add a; cd ..; rm -rf a`},
		{name: "gone directory with a failing hook", script: `
			mkdir -p .git/hooks; printf '#!/bin/sh\nexit 1\n' >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit; cd "$TREE"; echo WORK1 >a; git add a; cd ..; rm -rf a`},
		{name: "gone and detached", script: `
			cd "$TREE"; git checkout -q --detach; commit b WORK1; echo WORK2 >a; git add a; containerize "$TREE"; cd ..; rm -rf a`},
		{name: "nested worktrees that are not ignored", script: `
			git worktree add -q -b b trees/b; git worktree add -q -b c "$TREE/side by side/c"
			echo WORK1 >trees/loose.py; echo WORK2 >trees/b/a.py; echo WORK3 >"$TREE/side by side/a.py"; echo WORK4 >"$TREE/side by side/c/a.py"`},
		{name: "ignored nested worktree", script: `git worktree add -q -b b "$TREE/.claude/worktrees/b"; echo WORK1 >"$TREE/a.py"`},
		{name: "same name in two places", script: `
			git checkout -q --detach; git worktree add -q --detach .wt/ws; echo WORK1 >a.py; echo WORK2 >.wt/ws/a.py`},
		{name: "submodule files", script: withSubmodule + `echo WORK1 >lib/lib.txt; echo WORK2 >a.py`},
		{name: "only submodule files", script: withSubmodule + `echo WORK1 >lib/lib.txt`},
		{name: "submodule commits and stash", script: withSubmodule + `
			cd lib; echo WORK1 >lib.txt; git stash -q; git checkout -q --detach; commit a WORK2`},
		{name: "submodule commit that the clone records", script: withSubmodule + `(cd lib; commit a WORK1); git commit -q -a -m bump`},
		{name: "deinitialised submodule", script: withSubmodule + `
			(cd lib; git checkout -q -b wip; commit a WORK1; git checkout -q main); git submodule deinit -q lib`},
	})
}

func TestRemediesForOddPaths(t *testing.T) {
	names := map[string]string{
		"spaces and quotes": `"it's a \"b\""`,
		"shell syntax":      `'a;touch x;$(touch y)&*'`,
		"leading dash":      `-rf`,
		"leading plus":      `+x`,
		"pathspec magic":    `':(top)[a]'`,
		"newline":           `"$(printf 'a\nb')"`,
		"trailing newline":  "'a\n'",
	}
	if runtime.GOOS == "linux" { // other file systems refuse such names
		names["not UTF-8"] = `"$(printf 'caf\351')"`
	}
	var cases []remedyCase
	for what, name := range names {
		cases = append(cases, remedyCase{name: what, script: `name=` + name + `
			git worktree add -q --detach "./.wt/$name"; cd "./.wt/$name"
			echo one >"./$name"; git add -A; git commit -q -m one
			echo WORK1 >"./$name"; printf '#!/bin/sh\nWORK2\n' >"$CLONE/$name"`})
	}
	testRemedies(t, cases)
}
