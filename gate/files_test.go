package gate_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/converge-gate/converge-gate/gate"
)

func TestWhereADisposableNameCounts(t *testing.T) {
	runStates(t, removableTree(t), map[string]state{
		"under a directory with no tracked file": {script: `mkdir -p data/dist; echo x >data/dist/out`, want: codes("ignored")},
		"another name":                           {script: `ignore build/; mkdir build; echo x >build/out`, want: codes("ignored")},
		"a tracked file, then a placeholder":     {script: `commit dist/a 1; commit dist/b/.gitkeep ''; publish; echo x >dist/out`, want: codes("ignored")},
		"bytecode outside a __pycache__":         {script: `ignore py/; mkdir -p py/__pycache__ py/__pycache__.old; echo x >py/__pycache__.old/m.pyc`, want: codes("ignored")},
		"a cache under an ignored directory": {
			script: `ignore tmp/; mkdir -p tmp/c; echo 'Signature: 8a477f597d28d172789f06886806bc55' >tmp/c/CACHEDIR.TAG`, says: `^sets aside tmp/c$`,
		},
		"a file excepted from a cache in a new directory": {
			script: `mkdir -p new/c; cd new/c; printf '*\n!notes\n' >.gitignore; echo 'Signature: 8a477f597d28d172789f06886806bc55' >CACHEDIR.TAG; echo x >notes`,
			want:   codes("uncommitted"),
		},
		"litter in one is not named twice": {
			script: `mkdir dist; echo x >dist/.DS_Store; echo x >dist/out`, options: gate.Options{Deep: true}, says: `^sets aside dist$`,
		},
		"more than can be named": {
			script: `ignore '*.link'; for i in $(seq 203); do ln -s x $i.link; done`, says: `^sets aside 1.link, 10.link, .*, and 3 more disposable paths$`,
		},
		"in a submodule, with another precious glob": {
			script: withLibrary + `; mkdir sub/dist; echo x >sub/dist/out`, options: gate.Options{Precious: []string{"*.key"}},
		},
	})
	runStates(t, checkClone(t), map[string]state{
		"vendored clones with nothing precious": {
			script:  `ignore build/; git clone -q "$FORGE" "$CLONE/build/dep"; git clone -q "$FORGE" "$CLONE/build/dep/inner"`,
			options: gate.Options{Precious: []string{"*.key"}},
		},
	})
}

func TestFilesThatGitCannotCompareAlone(t *testing.T) {
	const attributes = `commit .gitattributes 'notes.txt filter=x'; publish; `
	const gitlink = `git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),sub"; git commit -q -m sub; publish; git update-index --assume-unchanged sub; `
	runStates(t, removableTree(t), map[string]state{
		"a filter in the worktree's own config never runs": {
			script: attributes + `git config extensions.worktreeConfig true; git config --worktree filter.x.clean "touch '$ROOT/ran'; cat"; touch -t 200001010000 notes.txt`,
		},
		"a file that equals its blob, which git would add otherwise": {
			script: `printf 'a\r\n' >dos; git add dos; commit .gitattributes 'dos text'; publish; touch -t 200001010000 dos; ! git diff --quiet 2>/dev/null || exit 1`,
		},
		"a filter that only smudges":      {script: attributes + `git config filter.x.smudge cat; echo x >>notes.txt`, want: codes("uncommitted")},
		"a filtered file":                 {script: attributes + `git config filter.x.clean cat; echo x >>notes.txt`, want: codes("filtered")},
		"a filtered file's mode":          {script: attributes + `git config filter.x.clean cat; echo x >>notes.txt; chmod +x notes.txt`, want: codes("uncommitted")},
		"a symlink for a flagged gitlink": {script: gitlink + `ln -s x sub`, want: codes("uncommitted"), says: `^uncommitted .*: sub`},
		"a submodule at another commit": {
			script: withLibrary + `; cd sub; commit a 1; publish; cd ..; commit .gitattributes 'sub filter=x'; publish; git config filter.x.clean cat`,
			want:   codes("uncommitted"),
		},
		"an LFS file under a flag": {
			script: `commit big "version https://git-lfs.github.com/spec/v1
oid sha256:` + fmt.Sprintf("%x", sha256.Sum256([]byte("big\n"))) + `
size 4"; publish; echo big >big; git update-index --assume-unchanged big`,
		},
		"an edit under assume-unchanged": {script: `git update-index --assume-unchanged notes.txt; echo x >>notes.txt`, want: codes("uncommitted"), says: `^uncommitted .*notes.txt`},
		"an edit under skip-worktree":    {script: `git update-index --skip-worktree notes.txt; echo x >>notes.txt`, want: codes("uncommitted"), says: `^uncommitted .*notes.txt`},
		"a staged version beside an edit under a flag": {
			script: `echo 1 >a; git add a; echo 2 >a; git update-index --assume-unchanged notes.txt; echo x >>notes.txt`, want: codes("uncommitted"), says: `^summary 2 uncommitted files$`,
		},
		"an edit that --deep and status both see": {
			script: `echo x >>notes.txt`, options: gate.Options{Deep: true}, want: codes("uncommitted"), says: "^summary 1 uncommitted file$",
		},
	})
}

func TestHowFilesAreListed(t *testing.T) {
	runStates(t, removableTree(t), map[string]state{
		"in order, with what is odd about each": {
			script: `echo x >zzz; echo x >aaa; chmod +x notes.txt`, want: codes("uncommitted"),
			says: `^items notes.txt \(modified, only the mode changed\), aaa \(new\), zzz \(new\)$`,
		},
		"a file that is unstaged and still there counts once": {script: `git rm -q --cached notes.txt`, want: codes("uncommitted"), says: `^items notes.txt \(modified\)$`},
		"ignored directories by their size": {
			script: `ignore one/; ignore two/; mkdir one two; echo x >one/a; echo x >two/a; echo x >two/b`, want: codes("ignored"),
			says: "^items one/a \\(ignored\\), two/ \\(2 ignored files\\)$\n^hint .* pass --disposable one --disposable two$",
		},
		"a directory that ignores itself": {
			script: `mkdir .venv; echo '*' >.venv/.gitignore; echo x >.venv/a`, want: codes("ignored"), says: `^hint .* pass --disposable .venv$`,
		},
		"no name for a loose file": {
			script: `ignore one/; mkdir one; echo x >one/a; ignore a.log; echo x >a.log`, want: codes("ignored"), says: `^hint .* pass --allow ignored$`,
		},
		"no name for a directory that is not ignored": {script: `ignore a.log; mkdir etc; echo x >etc/a.log`, want: codes("ignored"), says: `^hint .* pass --allow ignored$`},
		"no name for a directory that would not count": {
			script: `ignore data/one/; mkdir -p data/one; echo x >data/one/a`, want: codes("ignored"), says: `^hint .* pass --allow ignored$`,
		},
	})
	runStates(t, checkClone(t), map[string]state{
		"the config file apart from the rest": {
			script: `cd "$CLONE"; echo x >.a; echo 'allow = []' >.converge-gate.toml`, want: codes("uncommitted"),
			says: "own config: .converge-gate.toml$\n^uncommitted \\.: 1 uncommitted file: .a$",
		},
	})
}
