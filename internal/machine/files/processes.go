package files

import (
	"context"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"

	"github.com/converge-gate/converge-gate/internal/disk"
	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/probe"
)

// lock answers "held" or "free". It never creates the file.
func lock(_ context.Context, q probe.Question, out *listing.Writer) error {
	held, err := lockHeld(q.Path)
	switch {
	case held:
		out.Add(listing.Value, "held")
	case err == nil, disk.Missing(err):
		out.Add(listing.Value, "free")
	default:
		return err
	}
	return nil
}

func alive(_ context.Context, q probe.Question, out *listing.Writer) error {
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
func processes(_ context.Context, q probe.Question, out *listing.Writer) error {
	if _, err := os.Readlink("/proc/self/cwd"); err != nil {
		out.Add(listing.Value, "not listed")
		return nil //nolint:nilerr // the answer says that it did not look
	}
	list, err := os.ReadDir("/proc")
	if err != nil {
		return err
	}
	out.Add(listing.Value, "listed")
	dirs := probe.List(q.Input).Items()
	ownPipeline := sync.OnceValue(func() map[string]bool { return pipeline(list) })
	for _, entry := range list {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		cwd, err := os.Readlink("/proc/" + entry.Name() + "/cwd")
		if err != nil || !inAny(dirs, cwd) || descends(os.Getpid(), pid) || descends(pid, os.Getpid()) || ownPipeline()[entry.Name()] {
			continue
		}
		if name, _, ok := process(pid); ok {
			out.Add(listing.Value, entry.Name()+" "+name)
			out.Add(listing.Dir, cwd)
		}
	}
	return nil
}

// pipeline returns the ids of the processes that this one is piped to or from, at any
// distance. A shell starts them where it starts the gate, and they end when it does.
// A process that only shares the gate's output, as a background job does, is not among them.
func pipeline(all []fs.DirEntry) map[string]bool {
	type ends struct{ input, output, errors string }
	endsOf := func(pid string) ends { return ends{pipeAt(pid, "0"), pipeAt(pid, "1"), pipeAt(pid, "2")} }
	feeds := func(from, to ends) bool {
		return to.input != "" && (to.input == from.output || to.input == from.errors)
	}
	others := map[string]ends{}
	for _, entry := range all {
		if _, err := strconv.Atoi(entry.Name()); err == nil {
			others[entry.Name()] = endsOf(entry.Name())
		}
	}
	found := map[string]bool{}
	// Follow the inputs and the outputs separately. Another process that writes to the gate's reader is no part of the
	// gate's pipeline.
	for _, next := range []func(from, to ends) bool{feeds, func(to, from ends) bool { return feeds(from, to) }} {
		for queue := []ends{endsOf("self")}; len(queue) > 0; queue = queue[1:] {
			for pid, other := range others {
				if !found[pid] && next(queue[0], other) {
					found[pid] = true
					queue = append(queue, other)
				}
			}
		}
	}
	return found
}

// pipeAt names the pipe that a process has as a file descriptor, or returns "".
func pipeAt(pid, descriptor string) string {
	target, err := os.Readlink("/proc/" + pid + "/fd/" + descriptor)
	if err != nil || !strings.HasPrefix(target, "pipe:") {
		return ""
	}
	return target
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
