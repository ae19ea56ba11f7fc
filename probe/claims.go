package probe

import (
	"context"
	"os"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/listing"
)

// lock answers "held" or "free". It never creates the file.
func lock(_ context.Context, q Question, out *listing.Writer) error {
	held, err := lockHeld(q.Path)
	switch {
	case held:
		out.Add(listing.Value, "held")
	case err == nil, missing(err):
		out.Add(listing.Value, "free")
	default:
		return err
	}
	return nil
}

func alive(_ context.Context, q Question, out *listing.Writer) error {
	pid, err := strconv.ParseInt(strings.TrimSuffix(string(q.Args), "\x00"), 10, 32)
	if err != nil {
		return err
	}
	out.Add(listing.Value, strconv.FormatBool(pid > 0 && exists(int(pid))))
	return nil
}

// processes answers "not listed" where there is no /proc to read. Otherwise it
// answers "listed" and then "pid name" and the directory of each process found.
// Command lines are left unread, since they can hold secrets.
func processes(_ context.Context, q Question, out *listing.Writer) error {
	if _, err := os.Readlink("/proc/self/cwd"); err != nil {
		out.Add(listing.Value, "not listed")
		return nil //nolint:nilerr // the answer says that it did not look
	}
	list, err := os.ReadDir("/proc")
	if err != nil {
		return err
	}
	out.Add(listing.Value, "listed")
	dirs := List(q.Input).Items()
	for _, entry := range list {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		cwd, err := os.Readlink("/proc/" + entry.Name() + "/cwd")
		if err != nil || !inAny(dirs, cwd) || descends(os.Getpid(), pid) || descends(pid, os.Getpid()) {
			continue
		}
		if name, _, ok := process(pid); ok {
			out.Add(listing.Value, entry.Name()+" "+name)
			out.Add(listing.Dir, cwd)
		}
	}
	return nil
}

func inAny(dirs []string, name string) bool {
	for _, dir := range dirs {
		if rest, ok := strings.CutPrefix(name, dir); ok && (rest == "" || rest[0] == '/') {
			return true
		}
	}
	return false
}

// descends reports whether pid is ancestor or one of its descendants.
func descends(pid, ancestor int) bool {
	for depth := 0; pid > 0 && pid != ancestor && depth < 1000; depth++ {
		_, pid, _ = process(pid)
	}
	return pid == ancestor
}

func process(pid int) (name string, parent int, ok bool) {
	data, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	stat := string(data)
	open, closing := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[closing+1:])
	if err != nil || open < 0 || closing < open || len(fields) < 2 {
		return "", 0, false
	}
	parent, err = strconv.Atoi(fields[1])
	return stat[open+1 : closing], parent, err == nil
}
