#!/bin/sh
# Records the frozen corpus of the current rules, and its sample. Run it once, as root on Linux, from
# the commit that is being released. It works on a private /srv, so that no path of the machine is recorded.
#
# usage: record.sh NEW_GIT OLD_GIT     the prefixes of a git that has reftable, and of one older than 2.38
set -eu
new_git=${1:?name the prefix of a git that has reftable}
old_git=${2:?name the prefix of a git older than 2.38, which lands work without merging}
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
go build -trimpath -buildvcs=true -o "$scratch/converge-gate" ./cmd/converge-gate
go build -trimpath -o "$scratch/recordcorpus" ./internal/tools/recordcorpus
rules=$("$scratch/converge-gate" version | sed 's/.* rules \([0-9]*\),.*/\1/')
corpus=testdata/transcripts/rules-$rules
sample=testdata/transcripts/sample-$rules.tar.zst
if [ -e "$corpus" ] || [ -e "$sample" ]; then
	echo "rules $rules are frozen already, and a corpus is never recorded again" >&2
	exit 1
fi
env -i PATH=/usr/bin:/bin:/usr/sbin HOME=/srv TMPDIR=/srv GIT_CONFIG_NOSYSTEM=1 SCRATCH="$scratch" NEW_GIT="$new_git" OLD_GIT="$old_git" \
	unshare --mount sh -eu <<'RECORD'
mount -t tmpfs -o mode=1777 none /srv
mkdir /srv/bin /srv/git /srv/old-git /srv/testdata
mount --bind "$NEW_GIT" /srv/git
mount --bind "$OLD_GIT" /srv/old-git
cp "$SCRATCH/converge-gate" /srv/bin
cp -R testdata/scripts /srv/testdata
cd /srv
"$SCRATCH/recordcorpus" -gate /srv/bin/converge-gate -out "$SCRATCH/cases.tar.zst"
PATH=/srv/git/bin:$PATH "$SCRATCH/recordcorpus" -gate /srv/bin/converge-gate -variant sha256,reftable,relative -out "$SCRATCH/new-formats.tar.zst"
PATH=/srv/old-git/bin:$PATH "$SCRATCH/recordcorpus" -gate /srv/bin/converge-gate -cases 'squash|rebase|landed|revert' -out "$SCRATCH/old-git.tar.zst"
RECORD
mkdir "$corpus"
cp "$scratch"/*.tar.zst "$corpus"
"$scratch/recordcorpus" -sample "$corpus" -out "$sample"
