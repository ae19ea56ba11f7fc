package rules

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// suggested are the waivers worth offering for disk space. The others would
// discard work that the gate knows, or cannot rule out, to be the only copy.
var suggested = []verdict.Code{verdict.Squashed, verdict.Ignored, verdict.RefOnly, verdict.Locked, verdict.InUse}

// measure gives each node its size, and says what would free how much. Sizes
// bear on no verdict, so a failure is only a note.
func (r *reading) measure(t *inquiry.Task, s *survey, nodes []*node) *report.Space {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool { return n.Directory == nil })
	var dirs []string
	for _, n := range nodes {
		dirs = append(dirs, n.dir)
	}
	l := r.forest.Root.Ledger()
	q := l.About(probe.Measure, "")
	q.Input = string(probe.ListOf(dirs...))
	sizes := inquiry.Get(t, l, q, parse.Measure(len(dirs)))
	if !sizes.OK {
		r.notes = append(r.notes, "the sizes are missing: "+l.Reasons[0].Message)
		return nil
	}
	for _, i := range slices.Sorted(maps.Keys(sizes.Value.Denied)) {
		r.notes = append(r.notes, "the size of "+nodes[i].Path+" is too low: "+words.Line(sizes.Value.Denied[i]))
	}
	space := &report.Space{}
	for _, n := range nodes {
		n.Bytes = new(int64)
	}
	for _, share := range sizes.Value.Shares {
		space.Total += share.Bytes
		counted := map[*node]bool{}
		for _, i := range share.Dirs {
			for n := nodes[i]; n != nil && !counted[n] && paths.Within(n.dir, dirs[i]); n = n.parent {
				counted[n] = true
				if n.Bytes != nil {
					*n.Bytes += share.Bytes
				}
			}
		}
	}
	if r.Command == report.RemovableCommand {
		estimate{s, nodes, sizes.Value.Shares}.fill(space)
	}
	return space
}

// An estimate works out what other flags would make removable.
type estimate struct {
	survey *survey
	nodes  []*node
	shares []parse.Share
}

func allowFlag(code verdict.Code) string { return "--allow " + string(code) }

// needs returns the flags that would make a node removable, preferring the
// names of ignored directories to a waiver of everything ignored.
func (e estimate) needs(n *node, byName bool) (flags []string, possible bool) {
	for _, reason := range n.OwnReasons() {
		names := e.survey.files[n.sites[0]].IgnoredNames
		switch {
		case reason.Waived:
		case !slices.Contains(suggested, reason.Code) || reason.Tag == verdict.Precious:
			return nil, false
		// No name makes an irreplaceable file or a mount point disposable.
		case byName && reason.Code == verdict.Ignored && reason.Tag != verdict.Irreplaceable && reason.Tag != verdict.MountPoint &&
			reason.Submodule == "" && len(names) > 0:
			for _, name := range names {
				flags = append(flags, dirt.DisposableFlags([]string{name}))
			}
		default:
			flags = append(flags, allowFlag(reason.Code))
		}
	}
	for _, child := range n.children {
		more, possible := e.needs(child, byName)
		if !possible {
			return nil, false
		}
		flags = append(flags, more...)
	}
	slices.Sort(flags)
	return slices.Compact(flags), true
}

func (e estimate) fill(space *report.Space) {
	ways := make([][][]string, len(e.nodes))
	offers := map[string][]string{}
	for i, n := range e.nodes {
		for _, byName := range []bool{true, false} {
			if flags, possible := e.needs(n, byName); possible {
				ways[i] = append(ways[i], flags)
				offers[strings.Join(flags, " ")] = flags
			}
		}
	}
	freed := func(given []string) (bytes int64, sites []string) {
		goes := make([]bool, len(e.nodes))
		for i, n := range e.nodes {
			goes[i] = slices.ContainsFunc(ways[i], func(flags []string) bool {
				return !slices.ContainsFunc(flags, func(flag string) bool { return !slices.Contains(given, flag) })
			})
			if goes[i] && n.Outcome != report.Removable {
				sites = append(sites, n.Path)
			}
		}
		for _, share := range e.shares {
			// A file comes back only when its last link in these sites goes.
			if !slices.ContainsFunc(share.Dirs, func(i int) bool { return !goes[i] }) {
				bytes += share.Bytes
			}
		}
		return bytes, sites
	}
	space.Removable, _ = freed(nil)
	for label, flags := range offers {
		if bytes, sites := freed(flags); len(sites) > 0 {
			space.Gains = append(space.Gains, report.Gain{Flags: label, Bytes: bytes - space.Removable, Sites: sites})
		}
	}
	slices.SortFunc(space.Gains, func(a, b report.Gain) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Flags, b.Flags))
	})
}
