package restore

import (
	"encoding/hex"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/test/gittest"
	"github.com/converge-gate/converge-gate/internal/words"
)

// rawTree stores a tree that git itself would refuse to make. Each entry is a mode, a name and an id.
func (s *scene) rawTree(entries ...[3]string) string {
	s.t.Helper()
	var content strings.Builder
	for _, e := range entries {
		id, err := hex.DecodeString(e[2])
		if err != nil {
			s.t.Fatal(err)
		}
		content.WriteString(e[0] + " " + e[1] + "\x00" + string(id))
	}
	cmd := s.Command(s.Tree, "git", "hash-object", "-w", "--literally", "-t", "tree", "--stdin")
	cmd.Stdin = strings.NewReader(content.String())
	return strings.TrimSpace(gittest.Run(s.t, cmd).Stdout)
}

func TestNoFileLeadsOutOfItsWorktree(t *testing.T) {
	s := newScene(t)
	file, link := s.save("blob planted"), s.Sh(`mkdir "$ROOT/outside"; printf %s "$ROOT/outside" | git hash-object -w --stdin`)
	dir := s.rawTree([3]string{"100644", "planted", file})
	unsafe := [][][3]string{
		{{"40000", "..", dir}}, {{"40000", ".git", dir}}, {{"40000", ".GIT", dir}}, {{"40000", "git~1", dir}},
		{{"40000", ".g\u200cit", dir}}, {{"100644", ".git", file}}, {{"100644", "../planted", file}}, {{"100644", s.Root + "/outside/planted", file}},
		{{"120000", "a", link}, {"40000", "a", dir}}, {{"120000", "a", link}, {"100644", "a", file}},
	}
	harmless := s.rawTree([3]string{"100644", "--help", file}, [3]string{"100644", ".gitx", file}, [3]string{"120000", "a", link})
	script := "push_tree " + harmless + " 'Worktree: harmless'\n"
	var raw []Tree
	head := s.Sh("git rev-parse HEAD")
	for i, entries := range unsafe {
		tree := s.rawTree(entries...)
		script += fmt.Sprintf("name=files-%d push_tree %s\n", i, tree)
		script += fmt.Sprintf("(also=$(git commit-tree -m staged %[2]s); name=files-staged-%[1]d push_tree HEAD^{tree} 'Staged: %[2]s')\n", i, tree)
		raw = append(raw, Tree{Name: "raw", Head: head, Files: tree, Raw: true})
	}
	s.save(script)
	s.clone("-c core.protectNTFS=false")

	plan := s.plan()
	plan.Add(t.Context(), s.newRepository("raw", raw...))
	s.do(plan, false)
	if refused := strings.Count(asJSON(plan.Result), "not safe to write"); refused != 3*len(unsafe) || plan.Count(Restored) != 1 {
		t.Errorf("%d were refused: %s", refused, asJSON(plan.Result))
	}
	s.expect("", `ls; find "$ROOT" -name planted; cat ./ws-harmless/--help`, "raw\nws\nws-harmless\nplanted")
}

func TestNoNameLeadsOutsideThePlan(t *testing.T) {
	s := newScene(t)
	script := "commit a.py 1; echo x >notes.txt; stash=$(git stash create)\n"
	for i, name := range []string{
		"../../outside", "refs/heads/../../config", "HEAD", "refs/heads/HEAD", "refs/heads/--force", "refs/stash", "refs/remotes/origin/main",
		"refs/replace/" + s.Sh("git rev-parse main"), "refs/heads/a b\ndelete refs/heads/main", "refs/heads/\x1b[2J", "refs/heads/MAIN", "refs/heads/main/x", "refs/heads/",
	} {
		quoted := strconv.QuoteToASCII(name)
		script += words.Command("push_ref", fmt.Sprint("ref-", i), "ref", quoted) + "\n"
		script += fmt.Sprintf("name=files-%d push_tree HEAD^{tree} %s\n", i, words.Command("Ref: "+quoted, "Worktree: "+quoted))
	}
	s.save(script + `push_as stash-1 HEAD^{tree} "$stash" 'Kind: stash' "Head: $stash" 'Stash-Message: "--all \x1b[2J\n"'`)
	s.clone("")
	const everything = `git for-each-ref --format='%(refname)'; ls -d "$ROOT"/other/*`
	const own = `git rev-parse HEAD origin/main; git symbolic-ref HEAD; cat .git/config; ls "$ROOT"`
	shown, before := strings.Fields(s.In(s.fresh, everything)+" refs/stash"), s.In(s.fresh, own)

	plan := s.plan()
	for _, item := range plan.Repositories[0].Items {
		shown = append(shown, item.Ref, item.Path)
	}
	s.do(plan, true)
	for _, made := range strings.Fields(s.In(s.fresh, everything)) {
		if !strings.Contains(" "+strings.Join(shown, " ")+" ", " "+made+" ") {
			t.Errorf("the plan did not show %s", made)
		}
	}
	s.expect("ws", own, before)
	s.expect("ws", "git replace -l; git stash list --format=%gs", `--all \x1b[2J\n`)
	if text := asJSON(plan.Result) + asJSON(s.list()); strings.Contains(text, `\u001b`) {
		t.Errorf("a terminal escape would be printed: %s", text)
	}
}

func TestABadCheckpointStopsNoOther(t *testing.T) {
	s := newScene(t)
	s.save(layeredWork + `push_as id HEAD^{tree} HEAD 'Kind: branch' 'Head: --all'
		push_as kind HEAD^{tree} HEAD 'Kind: novel'
		push_as parent HEAD^{tree} HEAD 'Kind: branch' "Head: $(git rev-parse main)"
		git push -q origin "$(blob x):refs/checkpoints/0123456789/blob"
		push_ref stash-1 stash ''
		name=files-absent push_tree HEAD^{tree} "Staged: $(echo absent | git hash-object --stdin)"`)
	if plan := s.restore(false); len(plan.Problems) != 4 || plan.Count(Failed) != 2 {
		t.Errorf("got %s", asJSON(plan.Result))
	}
	s.expect("ws-feat", treeState, s.Sh(treeState))
}

func TestNoPathOfARepositoryLeadsOutside(t *testing.T) {
	s := newScene(t)
	head := s.Sh(`mkdir "$ROOT/outside"; ln -s "$ROOT/outside" link; git add link; git commit -qm link; git rev-parse HEAD`)
	plan := NewPlan(git.Launcher{})
	plan.Add(t.Context(), s.newRepository("ws", Tree{Head: head}, Tree{Name: "up", Path: "../outside/up", Head: head}, Tree{Name: "via", Path: "ws/link/via", Head: head}))
	for _, path := range []string{"../outside/a", s.Root + "/outside/a", "ws/.git/hooks/a", "ws/.GIT/a", "ws/link/a", "ws/src/inner"} {
		plan.Add(t.Context(), s.newRepository(path, Tree{Head: head}))
	}
	s.do(plan, false)
	if len(plan.Problems) != 4 || plan.Count(Failed) != 2 {
		t.Errorf("got %s", asJSON(plan.Result))
	}
	s.expect("", `ls -A "$ROOT/outside"; ls; cat ws/src/inner/src/main.txt`, "ws\nws-up\nmain")
}

func TestNothingThatWasSavedIsRun(t *testing.T) {
	s := newScene(t)
	s.save(`mkdir .husky
		for script in .husky/post-checkout .husky/reference-transaction .husky/post-index-change monitor.sh filter.sh; do
			printf '#!/bin/sh\necho "$0" >>"%s/ran"\n[ "$0" != ./filter.sh ] || cat\n' "$ROOT" >$script; chmod +x $script
		done
		printf '%s\n' '*.a filter=relative' '*.b filter=top' '*.c filter=installed' '*.d filter=onbranch' >.gitattributes
		for file in x.a x.b x.c x.d; do echo stored >$file; done
		git add -A; push_files`)
	s.clone("")
	s.In(s.fresh, `git config core.hooksPath .husky; git config core.fsmonitor ./monitor.sh
		for way in clean smudge; do
			git config filter.relative.$way ./filter.sh
			git config filter.top.$way 'cd "$(git rev-parse --show-toplevel)" && ./filter.sh'
			git config -f .git/feat filter.onbranch.$way ./filter.sh
		done
		git config includeIf.onbranch:feat.path feat
		git config filter.installed.smudge 'tr a-z A-Z'`)
	plan := s.restore(false)
	s.expect("ws-feat", `cat "$ROOT/ran" 2>/dev/null || :; cat x.a x.b x.c x.d`, "stored\nstored\nSTORED\nstored")
	if item := plan.Repositories[0].Items[0]; item.Status != Restored || len(item.Lacks) != 2 {
		t.Errorf("got %s", asJSON(item))
	}
	// Git itself does run each of them there.
	s.expect("ws-feat", `rm x.a; git checkout -q -- x.a; git status >/dev/null; grep -o -e post-checkout -e monitor -e filter "$ROOT/ran" | sort -u`, "filter\nmonitor\npost-checkout")
}

func TestLargeFilesComeFromTheClonesOwnServer(t *testing.T) {
	gittest.Need(t, "git-lfs")
	s := newScene(t)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusNotFound)
	}))
	defer server.Close()
	s.save(`git lfs install --local >/dev/null; printf '%s\n' '*.bin filter=lfs' >.gitattributes
		echo large >a.bin; git add -A; git commit -qm large; git lfs push origin feat >/dev/null
		git config -f .lfsconfig lfs.url ` + server.URL + `
		git config -f .gitmodules submodule.lib.url ` + server.URL + `; git config -f .gitmodules submodule.lib.path lib
		mkdir lib; git update-index --add --cacheinfo "160000,$(git rev-parse main),lib"; git add .lfsconfig .gitmodules; git commit -qm urls
		push_files
		echo 'never uploaded' >b.bin; git add b.bin; name=files-lacking push_tree "$(git write-tree)" 'Worktree: lacking'`)
	s.clone("-c submodule.recurse=true")
	s.In(s.fresh, "git lfs install --local >/dev/null")
	plan := s.restore(false)
	s.expect("", "cat ws-feat/a.bin ws-lacking/a.bin; head -c 7 ws-lacking/b.bin", "large\nlarge\nversion")
	if text := asJSON(plan.Result); strings.Count(text, "only Git LFS pointers") != 1 || requests.Load() != 0 {
		t.Errorf("after %d requests to the checkpoint's server: %s", requests.Load(), text)
	}
	s.expect("ws-feat", "git status --porcelain", "")

	// A new repository gets that .lfsconfig from its main working tree. In the first run a stray
	// file keeps the other worktree from being made, so the second run has it left to do.
	head, lacking := s.Sh("git rev-parse HEAD"), s.Sh(`git commit-tree -p HEAD -m lacking "$(git write-tree)"`)
	source := s.newRepository("new", Tree{Head: head}, Tree{Name: "lacking", Head: head, Files: lacking})
	for _, stray := range []string{"touch new-lacking", ":"} {
		plan := NewPlan(git.Launcher{})
		plan.Add(t.Context(), source)
		s.In(s.Root+"/other", stray)
		s.do(plan, false)
	}
	s.expect("new-lacking-restored", "head -c 7 b.bin", "version")
	if requests.Load() != 0 {
		t.Error("the server of a restored .lfsconfig was asked")
	}
	// Git LFS itself does ask that server there.
	s.In(s.fresh+"-lacking", "git lfs smudge b.bin <b.bin >/dev/null 2>&1 || :")
	if requests.Load() == 0 {
		t.Error("the checkpoint's .lfsconfig has no effect, so the test shows nothing")
	}
}

func TestACheckpointThatUnpacksWithoutEndIsRefused(t *testing.T) {
	s := newScene(t)
	s.save(`git -C "$FORGE" symbolic-ref HEAD refs/heads/absent; name=files-plain push_files; tree=$(git mktree </dev/null)
		for level in $(seq 7); do tree=$(for n in $(seq 10); do printf '040000 tree %s\t%0200d\n' $tree $n; done | git mktree); done
		push_tree $tree`)
	if plan := s.restore(false); !strings.Contains(asJSON(plan.Result), "too many files") || plan.Count(Restored) != 1 {
		t.Errorf("got %s", asJSON(plan.Result))
	}
}

func TestTheLFSServerOfARestoredBranchIsNotContacted(t *testing.T) {
	gittest.Need(t, "git-lfs")
	s := newScene(t)
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(http.StatusNotFound)
	}))
	defer server.Close()
	s.save(`commit .gitattributes '*.bin filter=lfs'; commit .lfsconfig "$(printf '[lfs]\nurl = ` + server.URL + `')"
		commit a.bin "$(printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 3' 7)"
		push_ref branch-trunk branch refs/heads/trunk; push_files`)
	s.In(s.Root, `git init -q --bare -b trunk other/ws; git -C other/ws remote add origin "file://$FORGE"`)
	bare := s.fresh
	// HEAD names the restored branch from the second run on. The third starts among the restored files.
	for run, dir := range []string{bare, bare, bare + "-feat"} {
		s.fresh = dir
		s.restore(false)
		if requests.Swap(0) != 0 {
			t.Errorf("run %d asked the server of a restored .lfsconfig", run+1)
		}
	}
	// Git LFS itself does ask that server, since HEAD names the restored branch.
	s.In(bare, "git lfs fetch origin trunk >/dev/null 2>&1 || :")
	if requests.Load() == 0 {
		t.Error("the checkpoint's .lfsconfig has no effect, so the test shows nothing")
	}
}

func TestLargeFilesComeFromTheServerThatTheDefaultBranchNames(t *testing.T) {
	gittest.Need(t, "git-lfs")
	for _, flags := range []string{"--no-bare", "--bare --filter=blob:none"} {
		t.Run(flags, func(t *testing.T) {
			s := newScene(t)
			s.save(`git init -q --bare "$ROOT/large.git"; git -C "$FORGE" config uploadpack.allowFilter true
				(cd "$CLONE"; commit .lfsconfig "$(printf '[lfs]\nurl = file://%s/large.git' "$ROOT")"; publish)
				git merge -q main; git lfs install --local >/dev/null; commit .gitattributes '*.bin filter=lfs'; commit a.bin large
				cp -R "$CLONE/.git/lfs" "$ROOT/large.git"; push_files`)
			s.clone(flags)
			s.restore(true)
			s.expect("ws-feat", "cat a.bin", "large")
		})
	}
}

func TestLargeFilesComeFromARemoteWithARelativePath(t *testing.T) {
	gittest.Need(t, "git-lfs")
	s := newScene(t)
	s.save(`git lfs install --local >/dev/null; commit .gitattributes '*.bin filter=lfs'; commit a.bin large; cp -R "$CLONE/.git/lfs" "$FORGE"; push_files`)
	s.clone("")
	s.In(s.fresh, `git remote set-url origin "../..${FORGE#"$ROOT"}"`)
	s.restore(true)
	s.expect("ws-feat", "cat a.bin", "large")
}

func TestOneNameManyTimesOverTakesFewTries(t *testing.T) {
	const times = 2000
	names, tries := newRefNames(), 0
	for i := range times {
		_, isNew := names.choose("refs/heads/main", strconv.Itoa(i), func(_, _ string) bool {
			tries++
			return false
		})
		if !isNew {
			t.Fatalf("branch %d got a name that was in use", i)
		}
	}
	if len(names.objects) != times || tries > 110*times {
		t.Errorf("%d branches got %d names in %d tries", times, len(names.objects), tries)
	}
}
