package serve

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/internal/view/transcriptpage"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// mostRecent is how many transcripts are listed, beside each repository's latest.
const mostRecent = 50

// A run is a transcript in the list: one that this server wrote, or an earlier one of a repository that it serves.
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

// check reads one repository. The first reading is on record at once, since no earlier transcript could back it.
func (a *archive) check(ctx context.Context, o gate.Options) (report.Report, error) {
	q := reading.Question{Command: report.CheckCommand}
	if a.latestOf(o.Dir).Transcript == "" {
		return a.record(ctx, o, q)
	}
	r, err := gate.Check(ctx, unrecorded(o))
	if err != nil {
		return r, err
	}
	return a.back(ctx, o, q, r)
}

func (a *archive) latestOf(dir string) report.Report {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.latest[dir]
}

// back returns a report that a transcript backs. If r says what the latest one
// does, that serves. If not, the repository is read again, this time on record,
// so that the gate itself decides where the file may go and what a failure means.
func (a *archive) back(ctx context.Context, o gate.Options, q reading.Question, r report.Report) (report.Report, error) {
	if o.NoTranscript || ctx.Err() != nil {
		return r, ctx.Err()
	}
	kept := a.latestOf(o.Dir)
	if _, err := os.Stat(kept.Transcript); err == nil && sameResult(kept, r) {
		return backedBy(kept, r), nil
	}
	return a.record(ctx, o, q)
}

func (a *archive) record(ctx context.Context, o gate.Options, q reading.Question) (report.Report, error) {
	result, err := reading.Run(ctx, reading.Options(o), q)
	if err == nil && result.Report.Transcript != "" {
		a.add(o.Dir, result.Report)
	}
	return result.Report, cmp.Or(err, ctx.Err())
}

func runID(transcript string) string { return filepath.Base(filepath.Dir(transcript)) }

func newRun(r report.Report, v reporttext.View, at time.Time) run {
	return run{
		ID: runID(r.Transcript), Time: at.UTC(), Repository: r.Repository.Path, Head: r.Repository.Head,
		Outcome: v.Outcome, Digest: r.Digest, Standing: v.Standing, Headline: v.Headline, file: r.Transcript,
	}
}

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
	runs := []run{newRun(r, reporttext.NewView(r), time.Now())}
	for _, older := range a.runs {
		if len(runs) < mostRecent || current[older.file] {
			runs = append(runs, older)
		}
	}
	a.runs = runs
}

// addEarlier lists the transcripts that were on the disk before the first reading, and that ask what it asked.
// One of clean or save answers another question, and is left out.
func (a *archive) addEarlier() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.runs) == 0 {
		return
	}
	asked, listed := map[string]report.Command{}, map[string]bool{}
	for _, r := range a.latest {
		asked[r.Repository.Path] = r.Command
		listed[r.Transcript] = true
	}
	dir := filepath.Dir(filepath.Dir(a.runs[0].file))
	entries, _ := os.ReadDir(dir) // the dashboard works without the earlier ones
	// A directory's name starts with its time.
	for _, entry := range slices.Backward(entries) {
		if len(a.runs) >= mostRecent {
			break
		}
		file := filepath.Join(dir, entry.Name(), transcripts.FileName)
		if !runDirectory().MatchString(entry.Name()) || listed[file] {
			continue
		}
		head := runRecordOf(file)
		command, isServed := asked[string(head.Checkout.Path)]
		if !isServed || transcriptpage.CommandOf(head) != string(command) {
			continue
		}
		if earlier, err := readRun(file); err == nil {
			a.runs = append(a.runs, earlier)
		}
	}
}

// readRun checks a transcript's chain, but does not replay it. As on its page, a pass is
// not shown for one that this build could not replay.
func readRun(file string) (run, error) {
	t, err := transcripts.Open(file)
	if err != nil {
		return run{}, err
	}
	r := t.Report()
	r.Transcript = file
	v := reporttext.NewView(r)
	if t.Run.Rules != gate.Rules {
		v = v.WithoutPasses()
	}
	return newRun(r, v, t.Run.Time), nil
}

func (a *archive) recent() []run {
	a.mu.Lock()
	defer a.mu.Unlock()
	return append([]run{}, a.runs...)
}

// runDirectory matches the name of a run's directory, and no path.
var runDirectory = lazy.Regexp(`^[0-9]{8}T[0-9.]+Z-[0-9]+$`)

// file finds a transcript by its id. One that an earlier server wrote is found too, so that links
// outlive a restart, but only if it is of a repository that this one serves.
func (a *archive) file(id string) (string, bool) {
	recent := a.recent()
	if i := slices.IndexFunc(recent, func(r run) bool { return r.ID == id }); i >= 0 {
		return recent[i].file, true
	}
	if !runDirectory().MatchString(id) || len(recent) == 0 {
		return "", false
	}
	file := filepath.Join(filepath.Dir(filepath.Dir(recent[0].file)), id, transcripts.FileName)
	checkout := string(runRecordOf(file).Checkout.Path)
	return file, checkout != "" && slices.ContainsFunc(recent, func(r run) bool { return r.Repository == checkout })
}

// runRecordOf reads the first record alone. It returns an empty one for a file that is no transcript.
func runRecordOf(file string) transcripts.Run {
	f, err := os.Open(file)
	if err != nil {
		return transcripts.Run{}
	}
	defer f.Close()
	first, err := bufio.NewReader(io.LimitReader(f, 16<<20)).ReadBytes('\n')
	if err != nil {
		return transcripts.Run{}
	}
	t, err := transcripts.Read(bytes.NewReader(first))
	if err != nil {
		return transcripts.Run{}
	}
	return t.Run
}
