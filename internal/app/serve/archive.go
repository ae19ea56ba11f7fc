package serve

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// mostRecent is how many transcripts are listed, beside each repository's latest.
const mostRecent = 50

// A run is a transcript that this server wrote.
type run struct {
	ID         string              `json:"id"`
	Time       time.Time           `json:"time"`
	Repository string              `json:"repository"`
	Head       string              `json:"head"`
	Outcome    report.Outcome      `json:"outcome"`
	Digest     string              `json:"digest"`
	Standing   reporttext.Standing `json:"-"`
	Headline   string              `json:"-"`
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
func (a *archive) back(ctx context.Context, o gate.Options, q reading.Question, r report.Report) (report.Report, error) {
	if o.NoTranscript || ctx.Err() != nil {
		return r, ctx.Err()
	}
	a.mu.Lock()
	kept := a.latest[o.Dir]
	a.mu.Unlock()
	if _, err := os.Stat(kept.Transcript); err == nil && sameResult(kept, r) {
		return backedBy(kept, r), nil
	}
	result, err := reading.Run(ctx, reading.Options(o), q)
	if err == nil && result.Report.Transcript != "" {
		a.add(o.Dir, result.Report)
	}
	return result.Report, err
}

func runID(transcript string) string { return filepath.Base(filepath.Dir(transcript)) }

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
	v := reporttext.NewView(r)
	runs := []run{{
		ID: runID(r.Transcript), Time: time.Now().UTC(), Repository: r.Repository.Path, Head: r.Repository.Head,
		Outcome: r.Outcome, Digest: r.Digest, Standing: v.Standing, Headline: v.Headline, file: r.Transcript,
	}}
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

// isRunID matches the name of a run's directory, and no path.
var isRunID = regexp.MustCompile(`^[0-9]{8}T[0-9.]+Z-[0-9]+$`).MatchString

// file finds a transcript by its id. One that an earlier server wrote is found too, so that links
// outlive a restart, but only if it is of a repository that this one serves.
func (a *archive) file(id string) (string, bool) {
	recent := a.recent()
	if i := slices.IndexFunc(recent, func(r run) bool { return r.ID == id }); i >= 0 {
		return recent[i].file, true
	}
	if !isRunID(id) || len(recent) == 0 {
		return "", false
	}
	file := filepath.Join(filepath.Dir(filepath.Dir(recent[0].file)), id, transcripts.FileName)
	checkout := checkoutOf(file)
	return file, checkout != "" && slices.ContainsFunc(recent, func(r run) bool { return r.Repository == checkout })
}

// checkoutOf reads the first record alone. It returns nothing for a file that is no transcript.
func checkoutOf(file string) string {
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer f.Close()
	first, err := bufio.NewReader(io.LimitReader(f, 16<<20)).ReadBytes('\n')
	if err != nil {
		return ""
	}
	t, err := transcripts.Read(bytes.NewReader(first))
	if err != nil {
		return ""
	}
	return string(t.Run.Checkout.Path)
}
