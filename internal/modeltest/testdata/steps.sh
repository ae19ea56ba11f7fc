# The steps of the model-based test. To replay a sequence that the test printed:
#
#   export ROOT=$(mktemp -d); sh -c '. ./steps.sh; fixture; step a commit f one; step a push'
#
# A step that git refuses is part of the test: it may leave a paused merge behind.
FORGE=$ROOT/forge.git CLONE=$ROOT/repos/ws
export GIT_EDITOR=: GIT_AUTHOR_DATE GIT_COMMITTER_DATE
export GIT_AUTHOR_NAME='Gate Test' GIT_AUTHOR_EMAIL=test@example.invalid
clock=1700000000 prune=now used=' ws a '

# tick gives each step a second of its own, so that a sequence always makes the same commits.
tick() {
	clock=$((clock + 1))
	GIT_AUTHOR_DATE="$clock +0000" GIT_COMMITTER_DATE="$clock +0000"
}

fixture() {
	GIT_AUTHOR_DATE="$clock +0000" GIT_COMMITTER_DATE="$clock +0000"
	git init -q --template= -b main --bare "$FORGE" &&
		git init -q --template= -b main "$CLONE" &&
		mkdir "$ROOT/desk" "$CLONE/src" "$CLONE/.git/info" && cd "$CLONE" &&
		git config user.name 'Gate Test' && git config user.email test@example.invalid &&
		printf '%s\n' .claude/worktrees/ '*.env' node_modules dist >.git/info/exclude &&
		seq 1 20 >notes && echo start >src/g &&
		git add -A && git commit -q -m start &&
		git remote add origin "$FORGE" && git push -q -u origin main &&
		git worktree add -q -b a .claude/worktrees/a
}

# step SITE VERB ARG... runs a verb at a site, and prints whether it worked.
# A worktree is added when it is first named, on a branch of its name.
step() {
	site=$1 admin=$CLONE/.git/worktrees/$1
	shift
	tick
	unset GIT_DIR GIT_WORK_TREE
	case $site in
	ws) dir=$CLONE admin=$CLONE/.git ;;
	a) dir=$CLONE/.claude/worktrees/a ;;
	nested) dir=$CLONE/.claude/worktrees/a/.claude/worktrees/nested ;;
	dist) dir=$CLONE/.claude/worktrees/a/dist ;;
	login) dir=$CLONE/.claude/worktrees/fix/login ;;
	unignored) dir=$CLONE/.worktrees/unignored ;;
	beside) dir=$ROOT/repos/beside ;;
	esac
	case $used in *" $site "*) ;; *)
		used="$used$site "
		git -C "$CLONE" worktree add -q --no-track -b "$site" "$dir" origin/main >&2
		;;
	esac
	# Naming both keeps git working in a worktree with container paths, as it would in the container.
	export GIT_DIR="$admin" GIT_WORK_TREE="$dir"
	if [ -e "$dir/.git" ] && cd "$dir" && "do_$@" >&2; then echo "done $1"; else echo "refused $1"; fi
}

# Files and the index.
room() {
	case $1 in */*) [ -d "${1%/*}" ] || mkdir -p "${1%/*}" ;; esac
	[ ! -L "$1" ] || rm "$1"
}
do_write() { room "$1" && echo "$2" >"$1"; }
do_link() { room "$1" && ln -sf "$2" "$1"; }
do_chmod() { chmod +x "$1"; }
do_unlink() { rm "$1"; }
do_stage() { git add -f -- "$1"; }
do_flag() { git update-index "--$2" -- "$1"; }
do_ignore() { echo "$1" >>"$CLONE/.git/info/exclude"; }
do_build() { do_write "$1" rebuildable; }
do_copy() { room "$1" && cp "$CLONE/$1" "$1"; }
# do_edit LINE TEXT changes one line of a long file, so that merges have work to do.
do_edit() {
	n=0 text=
	while read -r line; do
		n=$((n + 1))
		[ "$n" != "$1" ] || line=$2
		text="$text$line
"
	done <notes && printf %s "$text" >notes
}

# Commits.
do_commit() { do_write "$1" "$2" && git add -f -- "$1" && git commit -q -m "write $1"; }
do_commit_edit() { do_edit "$1" "$2" && git commit -q -m "edit line $1" notes; }
do_commit_all() { git add -A -- . ':!.worktrees' && git commit -q -m everything; }
do_commit_empty() { git commit -q --allow-empty -m "only a message"; }
do_amend() { git commit -q -a --amend -m amended; }
do_reset() { git reset -q "--$1" HEAD~; }
do_revert() { git revert --no-edit HEAD; }
do_cherry_pick() { git cherry-pick "$1"; }
do_merge() { git merge -q --autostash --no-edit "$1" || ! spare; }
do_rebase() { git rebase -q --autostash origin/main || ! spare; }
do_stash() { git stash "$@" -q; }

# Refs.
do_detach() { git checkout -q --detach; }
do_branch() { git checkout -q -b "$1" || git checkout -q "$1"; }
do_tag() { git tag -f "$@"; }
do_own_ref() { spare && git update-ref refs/worktree/keep HEAD; }
# do_drop_branch leaves the site's branch for the forge's main, and deletes it.
do_drop_branch() { current && git checkout -q --detach origin/main && git branch -q -D "$branch"; }

# The forge. current names the branch to push to, and fails for main, which is never forced or deleted.
current() {
	branch=$(git symbolic-ref -q --short HEAD) || branch=from-$site
	[ "$branch" != main ]
}
do_push() { if current; then git push -q -f origin "HEAD:refs/heads/$branch"; else git push -q origin main; fi; }
do_push_tags() { git push -q origin --tags; }
do_fetch() { git fetch -q --prune origin; }
do_unpublish() { current && git push -q origin ":refs/heads/$branch"; }
# do_vanish deletes the branch behind the clone's back, which only --live can see.
do_vanish() { current && forge branch -q -D "$branch"; }
forge() { GIT_COMMITTER_EMAIL=forge@example.invalid git -C "$ROOT/desk" --git-dir="$FORGE" --work-tree=. "$@"; }
# land COMMAND... pushes the branch, lands it, deletes it from the forge and fetches.
land() { current && do_push && forge reset -q --hard && "$@" && forge branch -q -D "$branch" && do_fetch; }
as_one_commit() { forge merge -q --squash "$branch" && forge commit -q -m "land $branch"; }
one_by_one() { forge cherry-pick "main..$branch" || ! forge cherry-pick --abort; }
with_a_merge() { forge merge -q --no-ff --no-edit "$branch" || ! forge merge --abort; }
do_squash() { land as_one_commit; }
do_rebase_merge() { land one_by_one; }
do_true_merge() { land with_a_merge; }
# do_upstream VERB ARG... is someone else's commit on the forge's main.
do_upstream() {
	(
		export GIT_DIR="$FORGE" GIT_WORK_TREE="$ROOT/desk" GIT_COMMITTER_EMAIL=forge@example.invalid
		cd "$ROOT/desk" && git reset -q --hard && "do_$@"
	) && do_fetch
}

# Worktrees.
linked() { [ "$site" != ws ] && [ -d "$admin" ]; }
do_nest() { :; }
do_lock() { linked && echo "on a drive" >"$admin/locked"; }
do_unlock() { linked && rm "$admin/locked"; }
do_contain() {
	linked && echo "/container${dir#"$ROOT/repos"}/.git" >"$admin/gitdir" &&
		echo "gitdir: /container/ws/.git/worktrees/$site" >.git
}
do_delete() { linked && cd "$ROOT" && rm -rf "$dir"; }
# spare stops gc from pruning objects: it overlooks autostashes and other worktrees'
# own refs, and would damage the repository.
spare() { prune=never; }
# do_gc WHEN collects garbage. With "now" it also forgets old reflog entries, and
# the registrations of deleted worktrees and of those with container paths.
do_gc() {
	git -C "$CLONE" --git-dir=.git --work-tree=. -c "gc.worktreePruneExpire=$1" -c "gc.reflogExpire=$1" \
		-c "gc.reflogExpireUnreachable=$1" -c gc.writeCommitGraph=false gc -q "--prune=$prune"
}
