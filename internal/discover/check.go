package discover

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// Schema names this version of a [Summary]. Keys may be added within it.
const Schema = "converge-gate.recursive/1"

// A Summary says whether a whole directory could be wiped.
type Summary struct {
	Schema string `json:"schema"`
	// Outcome is the worst of the repositories'. It is at best unknown if there is
	// none, or if a directory was not read.
	Outcome report.Outcome `json:"outcome"`
	// Directory is a real path.
	Directory string `json:"directory"`
	// Repositories come with the worst first.
	Repositories []Reading `json:"repositories"`
	Unread       []Unread  `json:"unread"`
}

// A Reading is the answer for one repository.
type Reading struct {
	// Path is the real path at which the reading started.
	Path string `json:"path"`
	// Outcome is the report's, or at best unknown if there are doubts.
	Outcome report.Outcome `json:"outcome"`
	// Doubts say why there is no report, or what it rests on that would be wiped too.
	Doubts []string `json:"doubts,omitempty"`
	// Report is what check says of the repository alone.
	Report *report.Report `json:"report,omitempty"`
}

// Check runs [gate.Check] on every repository under o.Dir. Jobs bounds the probes of
// all readings together, and Progress counts repositories. An error means bad usage.
func Check(ctx context.Context, o gate.Options) (Summary, error) {
	if err := Validate(o); err != nil {
		return Summary{}, err
	}
	runner := &probe.Runner{Jobs: o.Jobs, Timeout: o.Timeout}
	found, err := find(ctx, runner, o.Dir)
	if err != nil {
		return Summary{}, err
	}
	if o, err = found.KeepTranscriptsOut(o); err != nil {
		return Summary{}, err
	}
	var sound []string
	for _, r := range found.Repositories {
		if !r.Stray {
			sound = append(sound, r.Dir)
		}
	}
	b := batch{options: o}
	if err := b.read(ctx, sound); err != nil {
		return Summary{}, err
	}
	if err := b.read(ctx, passedOver(found, b.readings)); err != nil {
		return Summary{}, err
	}
	s := Summary{Schema: Schema, Directory: found.Dir, Repositories: []Reading{}, Unread: append([]Unread{}, found.Unread...)}
	for _, r := range b.readings {
		if r.Report != nil {
			r.Outcome, r.Doubts = r.Report.Outcome, found.WipedToo(ctx, *r.Report)
		}
		if len(r.Doubts) > 0 && r.Outcome == report.Converged {
			r.Outcome = report.Unknown
		}
		s.Repositories = append(s.Repositories, r)
	}
	s.conclude()
	return s, nil
}

// Validate tells bad options, which are the caller's, from one repository's bad
// config file. A reading that is cancelled from the start checks them and asks nothing.
func Validate(o gate.Options) error {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if o.Progress = nil; !o.NoTranscript {
		o.TranscriptTo = io.Discard
	}
	_, err := gate.Check(ctx, o)
	return err
}

func (s *Summary) conclude() {
	slices.SortFunc(s.Repositories, func(a, b Reading) int {
		return cmp.Or(render.WorstFirst(a.Outcome, b.Outcome), paths.Compare(a.Path, b.Path))
	})
	if len(s.Repositories) > 0 && (len(s.Unread) == 0 || s.Repositories[0].Outcome != report.Converged) {
		s.Outcome = s.Repositories[0].Outcome
	}
}

// passedOver returns the directories with a .git that no reading has answered for.
func passedOver(found Found, readings []Reading) []string {
	answered, passed := map[string]bool{}, map[string]bool{}
	for _, r := range readings {
		if r.Report == nil {
			continue
		}
		passed[r.Path] = r.Report.Outcome == report.Converged
		for _, s := range r.Report.Sites {
			// A waiver can cover an unaccounted site, of which nothing was asked.
			if s.Directory != nil && (s.Kind != report.UnaccountedSite || s.Outcome != report.Converged) {
				answered[*s.Directory] = true
			}
		}
	}
	var dirs []string
	for _, r := range found.Repositories {
		if r.Stray {
			dirs = append(dirs, r.Dir)
		} else if passed[r.Dir] {
			dirs = append(dirs, r.Worktrees...)
		}
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return answered[dir] })
}

type batch struct {
	options  gate.Options
	mu       sync.Mutex
	readings []Reading
}

func (b *batch) read(ctx context.Context, dirs []string) error {
	jobs, total := cmp.Or(b.options.Jobs, runtime.GOMAXPROCS(0)+1), len(b.readings)+len(dirs)
	var group errgroup.Group
	group.SetLimit(jobs)
	for _, dir := range dirs {
		o := b.options
		o.Dir, o.Top, o.Progress, o.Jobs = dir, true, nil, max(1, jobs/len(dirs))
		group.Go(func() error {
			reading := Reading{Path: dir}
			if ctx.Err() != nil {
				reading.Doubts = []string{"it was not read, since the run was interrupted"}
			} else if r, err := gate.Check(ctx, o); err == nil {
				reading.Report = &r
			} else if reading.Doubts = []string{words.Line(err.Error())}; o.Config != "" {
				return err // the file is the caller's, and no repository's
			}
			b.mu.Lock()
			defer b.mu.Unlock()
			if b.readings = append(b.readings, reading); b.options.Progress != nil {
				b.options.Progress(len(b.readings), total)
			}
			return nil
		})
	}
	return group.Wait()
}
