package space

import (
	"cmp"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/rules/internal/fold"
	"github.com/converge-gate/converge-gate/internal/rules/internal/survey"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// suggested are the waivers that are worth offering for the sake of disk space. Any
// other waiver would discard work that is, or may be, the only copy.
var suggested = []verdict.Code{verdict.Squashed, verdict.Ignored, verdict.RefOnly, verdict.Locked, verdict.InUse}

// An estimate works out what other flags would make removable.
type estimate struct {
	survey *survey.Result
	nodes  []*fold.Node
	shares []parse.Share
}

func allowFlag(code verdict.Code) string { return "--allow " + string(code) }

// needs returns the flags that would make a node removable, and whether any would.
// With byName it offers the narrower "--disposable out" instead of "--allow ignored" where it can.
func (e estimate) needs(n *fold.Node, byName bool) (flags []string, possible bool) {
	for _, reason := range n.OwnReasons() {
		names := e.survey.Files[n.Sites[0]].IgnoredNames
		switch {
		case reason.Waived:
		case !slices.Contains(suggested, reason.Code) || reason.Tag == verdict.Precious:
			return nil, false
		// --disposable NAME has no effect on an irreplaceable file or a mount point.
		case byName && reason.Code == verdict.Ignored && reason.Tag != verdict.Irreplaceable && reason.Tag != verdict.MountPoint &&
			reason.Submodule == "" && len(names) > 0:
			for _, name := range names {
				flags = append(flags, dirt.DisposableFlags([]string{name}))
			}
		default:
			flags = append(flags, allowFlag(reason.Code))
		}
	}
	for _, child := range n.Inner {
		more, possible := e.needs(child, byName)
		if !possible {
			return nil, false
		}
		flags = append(flags, more...)
	}
	slices.Sort(flags)
	return slices.Compact(flags), true
}

// fill adds to a report what can be freed as things are, and how much more each set of flags would free.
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
			// A file's space is freed only if every worktree with a hard link to it is removed.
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
