package files

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/secret"
	"github.com/converge-gate/converge-gate/probe"
)

// This file has the questions about the files in a git directory that git has no command for.

// modified gives the time of the file at Path, or zero if it is absent.
func modified(_ context.Context, q probe.Question, out *listing.Writer) error {
	nanoseconds, err := modificationTime(q.Path)
	out.Add(listing.Value, strconv.FormatInt(nanoseconds, 10))
	return err
}

func modificationTime(name string) (int64, error) {
	info, err := os.Stat(name)
	switch {
	case disk.Missing(err):
		return 0, nil
	case err != nil:
		return 0, err
	}
	return info.ModTime().UnixNano(), nil
}

// reflogLine captures the time and the message of an entry.
var reflogLine = lazy.Regexp(`> (\d{1,10}) [+-]\d{4}(?:\t(.*))?$`)

// lastWrites gives "time message" for each ref. A loose ref's own time is exact, and no
// GIT_COMMITTER_DATE alters it. A packed one has only the second that its reflog names.
func lastWrites(ctx context.Context, q probe.Question, out *listing.Writer) error {
	const longestMessage, fewRefs = 300, 16
	refs := probe.List(q.Input).Items()
	mayExist := func(string) bool { return true }
	if len(refs) > fewRefs {
		mayExist = directories{}.mayHave
	}
	for _, ref := range refs {
		var written int64
		var end []byte
		var err error
		if loose := q.Path + "/" + ref; mayExist(loose) {
			written, err = modificationTime(loose)
		}
		if log := q.Path + "/logs/" + ref; err == nil && mayExist(log) {
			end, err = disk.ReadEnd(log, 16<<10)
		}
		if err != nil {
			return err
		}
		end = bytes.TrimRight(end, "\n")
		message := ""
		if entry := reflogLine().FindSubmatch(end[bytes.LastIndexByte(end, '\n')+1:]); entry != nil {
			message = secret.Redact(string(entry[2]))
			if seconds, _ := strconv.ParseInt(string(entry[1]), 10, 64); written == 0 {
				written = time.Unix(seconds, 0).UnixNano()
			}
		}
		out.Add(listing.Value, fmt.Sprint(written, " ", message[:min(len(message), longestMessage)]))
	}
	return ctx.Err()
}

// directories has the lower-case names in each directory that was listed. Most refs of a large clone
// are packed and have no reflog, and one listing costs far less than looking for each.
type directories map[string]map[string]bool

func (d directories) mayHave(name string) bool {
	dir, base := path.Split(name)
	if _, listed := d[dir]; !listed {
		entries, err := os.ReadDir(dir)
		if err != nil && !disk.Missing(err) {
			return true // opening it will say what is wrong
		}
		d[dir] = make(map[string]bool, len(entries))
		for _, entry := range entries {
			d[dir][strings.ToLower(entry.Name())] = true
		}
	}
	return d[dir][strings.ToLower(base)]
}

// withoutOtherBranches shortens the text of a FETCH_HEAD. A plain git fetch writes a line for every branch of the
// remote, marked not-for-merge. Of those lines it keeps the ones about the wanted branches, and the first
// from each URL, which shows that the fetch listed all.
func withoutOtherBranches(fetchHead []byte, wanted []string) (kept []byte) {
	isWanted, seen := map[string]bool{}, map[string]bool{}
	for _, branch := range wanted {
		isWanted[branch] = true
	}
	for line := range bytes.Lines(fetchHead) {
		_, note, isListed := bytes.Cut(line, []byte("\tnot-for-merge\tbranch '"))
		branch, url, isWhole := bytes.Cut(note, []byte("' of "))
		switch {
		case !isListed, !isWhole, isWanted[string(branch)]:
		case seen[string(url)]:
			continue
		default:
			seen[string(url)] = true
		}
		kept = append(kept, line...)
	}
	return kept
}

// runsLFS matches a line of a hook that calls git-lfs to upload.
var runsLFS = lazy.Regexp(`(?m)^[^#\n]*\bgit[ -]lfs["']?\s+(pre-push|push)\b`)

// prePush says "lfs" if git would run the hook at Path, and it calls git-lfs. Its text is not recorded.
func prePush(_ context.Context, q probe.Question, out *listing.Writer) error {
	hook := expandHome(q.Path)
	info, err := os.Stat(hook)
	if disk.Missing(err) || err == nil && (!info.Mode().IsRegular() || !isExecutable(info)) {
		out.Add(listing.Absent, "")
		return nil
	} else if err != nil {
		return err
	}
	scripts := []string{hook}
	if dir := filepath.Dir(hook); filepath.Base(dir) == "_" { // husky's shim runs the script of its name one level up
		scripts = append(scripts, filepath.Join(filepath.Dir(dir), "pre-push"))
	}
	answer := "other"
	for _, script := range scripts {
		target, err := filepath.EvalSymlinks(script)
		if disk.Missing(err) {
			continue
		}
		text, err := disk.ReadFile(target, 1<<20)
		if err != nil {
			return err
		}
		if runsLFS().Match(text) {
			answer = "lfs"
		}
	}
	out.Add(listing.Value, answer)
	return nil
}

func isExecutable(info fs.FileInfo) bool { return runtime.GOOS == "windows" || info.Mode()&0o111 != 0 }
