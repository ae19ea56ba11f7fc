#!/bin/sh
# Records release.bundle: a remote to which the first release has saved each kind of work.
# Usage: record.sh GATE, where GATE is the absolute path of that release's binary.
set -eu
gate=$1
out=$(cd "$(dirname "$0")" && pwd)/release.bundle
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
export HOME="$root" XDG_STATE_HOME="$root/state" XDG_CONFIG_HOME="$root/config" GIT_CONFIG_NOSYSTEM=1
git config --global user.name 'Gate Test'
git config --global user.email test@example.invalid
git config --global init.defaultBranch main
commit() { echo "$2" >"$1" && git add "$1" && git commit -q -m "write $1"; }

git init -q --bare "$root/forge.git"
git init -q "$root/ws"
cd "$root/ws"
echo .worktrees/ >.git/info/exclude
commit f start
git remote add origin "file://$root/forge.git"
git push -q -u origin main

git worktree add -q -b fix/login .worktrees/login
cd .worktrees/login
commit a.py 1
echo first >f && git stash push -q -m 'an idea'
echo second >f && git stash push -q -m 'another idea'
echo earlier >f
"$gate" save --yes >/dev/null # so that the next checkpoint has this one for a parent
echo staged >f && git add f
echo working >f
echo new >new.py
cd ../..

git worktree add -q -b theirs .worktrees/merge
cd .worktrees/merge
commit f theirs
git switch -q -c ours main
commit f ours
git merge -q theirs >/dev/null || rm "$(git rev-parse --git-path MERGE_HEAD)"
cd ../..

echo other >f
"$gate" save --yes -C "$root/ws" >/dev/null
git -C "$root/forge.git" bundle create -q "$out" HEAD --all
