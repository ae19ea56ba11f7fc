package reading

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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
	if err != nil || r.Command == report.SearchCommand {
		return rules.Baseline{}, err // a search hands it on to its readings
	}
	if r.Purpose.Wipe != "" || r.Top && info.IsDir() {
		// Of many repositories, each has its own run, or is new.
		own, err := runOf(resolveExisting(paths.From(r.Cwd, r.Dir)), since)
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
	case v.Status != Reproduced:
		return b, fmt.Errorf("%s cannot be a baseline, since verify calls it %s: %s", words.Name(since), v.Status, v.Details[0])
	case t.Run.Time.After(time.Now()):
		return b, fmt.Errorf("%s is dated in the future, so nothing can be told to be newer: is the clock right?", words.Name(since))
	}
	b.Digest, b.Began = t.Digest, t.Run.Time
	b.Repository, b.Had = v.Replayed.Report.Repository.CommonDir, r.Recall(*v.Replayed)
	return b, nil
}

// runOf returns the newest run of a checkout among the transcripts at or under a path, or "" if there is none.
func runOf(checkout, top string) (string, error) {
	var found string
	var newest time.Time
	err := filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || name != top && entry.Name() != transcripts.FileName {
			return err
		}
		run, err := firstRecord(name)
		if err == nil && run.Command != report.SearchCommand && string(run.Checkout.Path) == checkout && run.Time.After(newest) {
			found, newest = name, run.Time
		}
		return err
	})
	return found, err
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
