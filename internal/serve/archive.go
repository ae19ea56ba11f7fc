package serve

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/diff"
	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/verdict"
)

// mostRecent is how many transcripts are listed, beside each repository's latest.
const mostRecent = 50

// A run is a transcript that this server wrote. It serves no other.
type run struct {
	ID         string         `json:"id"`
	Time       time.Time      `json:"time"`
	Repository string         `json:"repository"`
	Head       string         `json:"head"`
	Outcome    report.Outcome `json:"outcome"`
	Digest     string         `json:"digest"`
	Headline   string         `json:"-"`
	file       string
}

// An archive writes a transcript when a repository's result changes.
type archive struct {
	mu sync.Mutex
	// runs come with the newest first, and latest is by the directory that was read.
	runs   []run
	latest map[string]report.Report
}

// back returns a report that a transcript backs. If r says what the latest one
// does, that serves. If not, the repository is read again, this time on record,
// so that the gate itself decides where the file may go and what a failure means.
func (a *archive) back(ctx context.Context, o gate.Options, r report.Report) (report.Report, error) {
	if o.NoTranscript || ctx.Err() != nil {
		return r, ctx.Err()
	}
	a.mu.Lock()
	kept := a.latest[o.Dir]
	a.mu.Unlock()
	if _, err := os.Stat(kept.Transcript); err == nil && sameResult(kept, r) {
		r.Transcript, r.Digest = kept.Transcript, kept.Digest
		return r, nil
	}
	r, err := gate.Check(ctx, o)
	if err == nil && r.Transcript != "" {
		a.add(o.Dir, r)
	}
	return r, err
}

// sameResult compares citations too, since they are numbers in the kept transcript.
func sameResult(a, b report.Report) bool {
	sameProbes := func(a, b verdict.Reason) bool { return slices.Equal(a.Probes, b.Probes) }
	return len(diff.Reports(a, b)) == 0 && slices.EqualFunc(a.Sites, b.Sites, func(a, b report.Site) bool {
		return slices.EqualFunc(a.Reasons, b.Reasons, sameProbes) && (a.Proof == nil || b.Proof != nil && slices.Equal(a.Proof.Probes, b.Proof.Probes))
	})
}

func runID(r report.Report) string { return filepath.Base(filepath.Dir(r.Transcript)) }

func (a *archive) add(dir string, r report.Report) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.latest == nil {
		a.latest = map[string]report.Report{}
	}
	a.latest[dir] = r
	current := map[string]bool{}
	for _, kept := range a.latest {
		current[kept.Transcript] = true
	}
	runs := []run{{runID(r), time.Now().UTC(), r.Repository.Path, r.Repository.Head, r.Outcome, r.Digest, render.NewView(r).Headline, r.Transcript}}
	for _, older := range a.runs {
		if len(runs) < mostRecent || current[older.file] {
			runs = append(runs, older)
		}
	}
	a.runs = runs
}

func (a *archive) recent() []run {
	a.mu.Lock()
	defer a.mu.Unlock()
	return append([]run{}, a.runs...)
}

func (a *archive) file(id string) (string, bool) {
	for _, r := range a.recent() {
		if r.ID == id {
			return r.file, true
		}
	}
	return "", false
}
