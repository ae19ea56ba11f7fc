package reading

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// baselineFor replays an earlier run, since its report has only the first few names of each finding.
func baselineFor(r rules.Request, since string) (rules.Baseline, error) {
	if since == "" {
		return rules.Baseline{}, nil
	}
	b := rules.Baseline{Source: paths.Join(r.Cwd, filepath.ToSlash(since))}
	info, err := os.Stat(since)
	if err != nil {
		return rules.Baseline{}, err
	}
	dir := resolveExisting(paths.From(r.Cwd, r.Dir))
	if r.Command == report.SearchCommand {
		// A search has no baseline itself. It hands --since on to the reading of each repository.
		return rules.Baseline{}, checkRulesOfBaselines(dir, since)
	}
	if r.Purpose.Wipe != "" || r.Top && info.IsDir() {
		// This is one of many repositories. If none of the earlier runs read it, all of its work is new.
		runs, err := newestRuns(since)
		own := runs[dir].file
		if own == "" || err != nil {
			return b, err
		}
		since = own
		b.Source = paths.Join(r.Cwd, filepath.ToSlash(own))
	}
	t, err := transcripts.Open(since)
	if err != nil {
		return b, err
	}
	// A replay starts no process and soon ends, so there is nothing to cancel.
	v := Verify(context.Background(), t)
	switch {
	case v.Status == OtherRules:
		return b, otherRulesError(since, v.Rules)
	case v.Status != Reproduced:
		return b, fmt.Errorf("%s cannot be a baseline, since verify calls it %s: %s", words.Name(since), v.Status, v.Details[0])
	case t.Run.Time.After(time.Now()):
		return b, fmt.Errorf("%s is dated in the future, so nothing can be told to be newer: is the clock right?", words.Name(since))
	}
	b.WithoutStash = t.Run.Command != report.CheckCommand && !recordedRequest(t.Run).OwnStash
	b.Digest, b.Began = t.Digest, t.Run.Time
	b.Repository, b.Had = v.Replayed.Report.Repository.CommonDir, r.Recall(*v.Replayed)
	return b, nil
}

func otherRulesError(file string, written int) error {
	return fmt.Errorf("%s was written under rules %d, and this version has only rules %d: record a new baseline", words.Name(file), written, CurrentRules)
}

// checkRulesOfBaselines refuses a search if a checkout under its directory has a baseline of other rules.
func checkRulesOfBaselines(searched, since string) error {
	runs, _ := newestRuns(since) // the reading of each repository reports a file that cannot be read
	for _, checkout := range slices.Sorted(maps.Keys(runs)) {
		run := runs[checkout]
		if run.Rules == CurrentRules || !paths.Within(searched, checkout) {
			continue
		}
		// The run of a checkout that has been deleted is nobody's baseline.
		if _, err := os.Stat(checkout); err == nil {
			return otherRulesError(run.file, run.Rules)
		}
	}
	return nil
}

// A storedRun is the first record of the transcript in a file.
type storedRun struct {
	transcripts.Run
	file string
}

// newestRuns finds the transcripts at or under a path, and returns the newest of each checkout, by the checkout's path.
func newestRuns(top string) (map[string]storedRun, error) {
	newest := map[string]storedRun{}
	err := filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name != top && entry.Name() != transcripts.FileName {
			return err
		}
		run, err := firstRecord(name)
		checkout := string(run.Checkout.Path)
		if err == nil && run.Command != report.SearchCommand && run.Time.After(newest[checkout].Time) {
			newest[checkout] = storedRun{run, name}
		}
		return err
	})
	return newest, err
}

func firstRecord(name string) (transcripts.Run, error) {
	var run transcripts.Run
	f, err := os.Open(name)
	if err != nil {
		return run, err
	}
	defer f.Close()
	if err := json.NewDecoder(f).Decode(&run); err != nil {
		return run, fmt.Errorf("%s is no transcript: %w", words.Name(name), err)
	}
	return run, nil
}
