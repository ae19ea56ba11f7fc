# What a script's fixture can call, besides the functions of package gittest.

# git runs a minute after its last run, so that object ids repeat and reflogs have an order.
# Two at once would race for the clock, so never pipe one into another.
git() {
	read -r now <"$WORK/clock"
	echo $((now + 60)) >"$WORK/clock"
	: >"$WORK/tick"
	GIT_AUTHOR_DATE="$now +0000" GIT_COMMITTER_DATE="$now +0000" command git "$@" || return
	# Under reftable only the reflog dates a ref, so a fetch must go by the same clock.
	if [ "${GIT_DEFAULT_REF_FORMAT:-}" = reftable ]; then
		find "$ROOT" -name FETCH_HEAD -newer "$WORK/tick" -exec touch -d "@$now" {} +
	fi
}

# stops COMMAND runs a command that has to stop halfway, such as a merge with a conflict.
stops() {
	if "$@" >/dev/null 2>&1; then
		echo "did not stop: $*" >&2
		return 1
	fi
}

# on_main COMMAND runs a command in the clone and pushes main.
on_main() (
	cd "$CLONE"
	"$@"
	git push -q origin main
)

# change LINE TEXT commits notes.txt with one line replaced.
change() {
	commit notes.txt "$(sed "$1s/.*/$2/" notes.txt)"
}

# put FILE [TEXT] writes a file and the directories above it.
put() {
	mkdir -p -- "$(dirname -- "$1")"
	printf '%s\n' "${2:-draft}" >"$1"
}

# diverge gives feat and main a pushed commit each, which conflict.
diverge() {
	change 1 ours
	publish
	on_main change 1 theirs
}

# mirror makes the sibling bare repository from the forge.
mirror() {
	git clone -q --bare "$@" "file://$FORGE" "$BARE"
}

# nest adds the worktree $CHILD inside $TREE.
nest() {
	git worktree add -q -b inner "$CHILD"
}

# library NAME makes a repository of two commits, to be a submodule's remote.
library() (
	git init -q "$ROOT/$1"
	cd "$ROOT/$1"
	commit "$1.txt" one
	commit "$1.txt" two
)

# add_submodule pushes a commit that adds the library lib at vendor.
add_submodule() {
	test -d "$ROOT/lib" || library lib
	git submodule -q add "file://$ROOT/lib" vendor
	git commit -q -m "add vendor"
	publish
}

# add_submodules does the same with a second submodule at vendor/core.
add_submodules() {
	library lib
	library core
	git -C "$ROOT/lib" submodule -q add "file://$ROOT/core" core
	git -C "$ROOT/lib" commit -q -m "add core"
	add_submodule
	git submodule -q update --init --recursive
}

# job ARGUMENTS starts an empty checkout at $JOB as CI does, and fetches into it.
job() {
	git init -q "$JOB"
	cd "$JOB"
	git remote add origin "file://$FORGE"
	git fetch -q --no-tags "$@"
}

# lose_object NAME deletes a loose object from the clone.
lose_object() {
	id=$(git rev-parse "$1")
	rm -f "$CLONE/.git/objects/$(echo "$id" | sed 's,^..,&/,')"
}

# cache_tag DIR marks a directory as a cache.
cache_tag() {
	put "$1/CACHEDIR.TAG" 'Signature: 8a477f597d28d172789f06886806bc55'
}

# age DIR... dates everything in the directories back to 2020.
age() {
	find "$@" -exec touch -h -t 202001010000 {} +
}
