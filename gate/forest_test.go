package gate_test

import (
	"testing"

	"github.com/converge-gate/converge-gate/gate"
)

const (
	separate = `git clone -q --separate-git-dir "$ROOT/store" "$FORGE" "$ROOT/main"; cd "$ROOT/main"`
	// withLibrary gives the current tree a pushed submodule at sub.
	withLibrary = `git clone -q --bare "$FORGE" "$ROOT/lib.git"; git submodule -q add "file://$ROOT/lib.git" sub; git commit -q -m sub; publish`
)

func TestLayoutsOfAClone(t *testing.T) {
	runStates(t, checkClone(t), map[string]state{
		"a separate git directory":        {script: separate + here},
		"one with a new file":             {script: separate + `; echo x >new` + here, want: codes("uncommitted")},
		"one seen from a linked worktree": {script: separate + `; git worktree add -q --detach ../side; cd ../side` + here, want: codes("out-of-sight")},
		"one that names its working tree": {
			script: separate + `; git config core.worktree "$PWD"; echo x >new; git worktree add -q --detach ../side; cd ../side` + here,
			want:   codes("uncommitted"),
		},
		"a second working tree in the config": {script: `mkdir "$ROOT/real"; echo x >"$ROOT/real/f"; git config core.worktree "$ROOT/real"`, want: codes("unaccounted")},
		"a container's core.worktree":         {script: `git config core.worktree /container/ws`},
		"marked bare by mistake":              {script: `git config core.bare true; echo x >"$CLONE/new"`, want: codes("uncommitted")},
		"asked from inside .git":              {script: `echo x >"$CLONE/new"; cd "$CLONE/.git/refs"` + here, want: codes("uncommitted")},
		"asked from a copy of a worktree":     {script: `cp -R . "$ROOT/copy"; cd "$ROOT/copy"` + here, want: codes("unaccounted")},
		"asked from under a broken gitfile":   {script: `echo 'gitdir: /nowhere' >.git; cd src` + here, want: codes("git-refused")},
		"a stray file among registrations":    {script: `echo x >"$CLONE/.git/worktrees/.DS_Store"`},
		"a deleted worktree beside the clone": {script: `git worktree add -q --detach "$ROOT/side"; rm -r "$ROOT/side"`},
		"a deleted one inside a container's": {
			script: `git worktree add -q --detach tmp/b; containerize "$TREE/tmp/b"; containerize "$TREE"; rm -r tmp`,
		},
		"a file where a worktree was": {script: `git worktree add -q --detach "$ROOT/side"; rm -r "$ROOT/side"; echo x >"$ROOT/side"`, want: codes("unaccounted")},
		"a place beside the clone": {
			script: `mkdir -p "$ROOT/repos/agents/old"; echo x >"$ROOT/repos/agents/old/f"`, options: gate.Options{Places: []string{"../agents"}}, want: codes("unaccounted"),
		},
		"a symlink in such a place": {
			script: `mkdir "$ROOT/repos/agents"; ln -s "$ROOT" "$ROOT/repos/agents/link"`, options: gate.Options{Places: []string{"../agents"}}, want: codes("unaccounted"),
		},
		"litter on the way to a worktree":   {script: `cd "$CLONE"; git worktree add -q --detach .claude/worktrees/fix/b; echo x >.claude/worktrees/fix/.DS_Store`},
		"a directory beside a tracked hook": {script: `commit .wt/hooks/setup x; publish; mkdir .wt/old; echo x >.wt/old/f`, want: codes("unaccounted")},
		"a clone in an ignored place":       {script: `git clone -q "$FORGE" "$CLONE/.claude/worktrees/clone"`, want: codes("unaccounted")},
		"a clone that is not ignored":       {script: `git clone -q "$FORGE" "$CLONE/vendor"; echo x >"$CLONE/vendor/a"`, want: codes("uncommitted")},
		"a worktree moved among ignored files": {
			script: `ignore build/; mkdir "$CLONE/build"; mv "$TREE" "$CLONE/build/moved"`, want: codes("unaccounted"),
		},
		"a precious file in a vendored clone": {
			script:  `ignore build/; git clone -q "$FORGE" "$CLONE/build/dep"; git clone -q "$FORGE" "$CLONE/build/dep/inner"; echo x >"$CLONE/build/dep/inner/a.key"`,
			options: gate.Options{Precious: []string{"*.key"}}, want: codes("uncommitted"),
		},
		"a vendored clone with none": {script: `ignore build/; git clone -q "$FORGE" "$CLONE/build/dep"`, options: gate.Options{Precious: []string{"*.key"}}},
	})
}

func TestSitesThatCouldBeMissed(t *testing.T) {
	runStates(t, removableTree(t), map[string]state{
		"a worktree that holds the clone": {
			script: `git worktree add -q --detach "$ROOT/outer"; mv "$ROOT/outer"/* "$ROOT/outer"/.git* "$ROOT/repos"
				echo "$ROOT/repos/.git" >"$CLONE/.git/worktrees/outer/gitdir"; cd "$ROOT/repos"` + here,
			want: codes("unaccounted"),
		},
		"an unrecorded worktree in a disposable directory": {
			script: `git worktree add -q --detach dist/deep/b; echo x >dist/deep/b/new; rm "$CLONE/.git/worktrees/b/gitdir"`, want: codes("unaccounted"),
		},
		"a place in a disposable directory": {script: `mkdir -p dist/agents/old; echo x >dist/agents/old/f`, options: gate.Options{Places: []string{"dist/agents"}}, want: codes("unaccounted")},
		"a repository at dist":              {script: `git init -q dist; echo x >dist/a`, want: codes("uncommitted")},
		"an embedded submodule":             {script: `git clone -q "$FORGE" sub; git add sub 2>/dev/null; git commit -q -m sub; publish; cd sub; git branch wip; git switch -q wip; commit a 1; git switch -q main`, want: codes("unpushed")},
		"a submodule with another's gitfile": {
			script: withLibrary + `; git clone -q "$FORGE" "$ROOT/other"; echo "gitdir: $ROOT/other/.git" >sub/.git`, want: codes("unaccounted"),
		},
		"a submodule's own worktree":         {script: withLibrary + `; git -C sub worktree add -q --detach "$ROOT/side"; echo x >"$ROOT/side/new"`, want: codes("uncommitted")},
		"a repository in an empty submodule": {script: withLibrary + `; git submodule -q deinit -f sub; git init -q sub/inner`, want: codes("unaccounted")},
		"a symlink in an empty submodule":    {script: withLibrary + `; git submodule -q deinit -f sub; ln -s x sub/link`, want: codes("uncommitted")},
	})
}
