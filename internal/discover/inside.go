package discover

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// WipedToo names each remote and sibling bare that a report counted as elsewhere
// although it lies under the directory. With one, the report cannot pass.
func (f Found) WipedToo(ctx context.Context, r report.Report) []string {
	s := &search{ctx: ctx, asker: &probe.Runner{}}
	var doubts []string
	consider := func(what, dir string) {
		switch where := s.resolve(paths.From(dir, ".")); {
		case where.Kind == listing.Denied:
			doubts = append(doubts, what+" may lie under this directory: "+words.Line(where.Cause))
		case paths.Within(f.Dir, where.Text):
			doubts = append(doubts, what+" ("+words.Name(where.Text)+") lies under this directory, and would be wiped too")
		}
	}
	for _, remote := range r.Repository.Remotes {
		if dir, local := onThisDisk(remote.URL); local && remote.Distrust == "" {
			dir = paths.From(r.Repository.Path, dir)
			if s.resolve(dir).Kind == listing.Absent && s.resolve(dir+".git").Kind != listing.Absent {
				dir += ".git" // as git would
			}
			consider("remote "+remote.Name, dir)
		}
	}
	if bare := r.Repository.Bare; bare != nil && bare.Distrust == "" {
		consider("the sibling bare", bare.Path)
	}
	return doubts
}

// onThisDisk returns the path that a report's URL names, unless it names a host.
func onThisDisk(address string) (string, bool) {
	if plain, err := strconv.Unquote(address); err == nil && address[0] == '"' {
		address = plain
	}
	if rest, isFile := strings.CutPrefix(address, "file://"); isFile {
		if decoded, err := url.PathUnescape(rest); err == nil {
			rest = decoded
		}
		if drive := strings.TrimPrefix(rest, "/"); filepath.VolumeName(drive) != "" {
			return drive, true
		}
		_, dir, _ := strings.Cut(rest, "/")
		return "/" + dir, true
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(address, "~/") {
		address = home + address[1:]
	}
	address = filepath.ToSlash(address)
	colon, slash := strings.IndexByte(address, ':'), strings.IndexByte(address, '/')
	return address, paths.IsAbs(address) || colon < 0 || 0 <= slash && slash < colon
}

// KeepTranscriptsOut settles where the transcripts go. Each reading avoids its own
// checkout only, and would write into another, such as a versioned home directory.
func (f Found) KeepTranscriptsOut(o gate.Options) (gate.Options, error) {
	if o.NoTranscript || o.TranscriptTo != nil {
		return o, nil
	}
	s := &search{ctx: context.Background(), asker: &probe.Runner{}}
	inside := func(dir string) bool {
		abs, _ := filepath.Abs(dir) // the gate itself refuses a directory that this fails for
		where := s.resolve(paths.From(filepath.ToSlash(abs), ".")).Text
		holds := func(top string) bool { return paths.Within(top, where) }
		return slices.ContainsFunc(f.Repositories, func(r Repository) bool { return holds(r.Dir) || slices.ContainsFunc(r.Worktrees, holds) })
	}
	dir, spare := cmp.Or(o.TranscriptDir, transcripts.DefaultDir()), filepath.Join(os.TempDir(), fmt.Sprintf("converge-gate-runs-%d", os.Getuid()))
	switch {
	case !inside(dir):
	case o.TranscriptDir == "" && !inside(spare):
		o.TranscriptDir = spare
	default:
		return o, fmt.Errorf("the transcript directory %s is inside one of the repositories, which the gate never writes to: "+
			"name another with --transcript-dir, or pass --no-transcript", words.Name(dir))
	}
	return o, nil
}
