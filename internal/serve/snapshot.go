package serve

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/discover"
	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/report"
)

// A snapshot is one reading, encoded at most once for all the requests that share it.
type snapshot struct {
	json, page func() ([]byte, error)
	err        error
}

func takeSnapshot(ctx context.Context, c Config, a *archive) snapshot {
	start := time.Now()
	read := readOne
	if c.Recursive {
		read = readAll
	}
	summary, err := read(ctx, c.Options, a)
	if err != nil {
		return snapshot{err: err}
	}
	// An open dashboard keeps the machine busy for a fifth of the time at most.
	refresh, recent := max(c.Refresh, 4*time.Since(start)), a.recent()
	return snapshot{
		json: encoded(func(w io.Writer) error {
			if c.Recursive {
				return render.JSON(w, summary)
			}
			return render.JSON(w, summary.Repositories[0].Report)
		}),
		page: encoded(func(w io.Writer) error {
			return dashboardPage.Write(w, newDashboard(summary, c.Recursive, recent, start, refresh))
		}),
	}
}

func encoded(write func(io.Writer) error) func() ([]byte, error) {
	return sync.OnceValues(func() ([]byte, error) {
		var out bytes.Buffer
		err := write(&out)
		return out.Bytes(), err
	})
}

func unrecorded(o gate.Options) gate.Options {
	o.NoTranscript, o.TranscriptDir = true, ""
	return o
}

func readOne(ctx context.Context, o gate.Options, a *archive) (discover.Summary, error) {
	r, err := gate.Check(ctx, unrecorded(o))
	if err == nil {
		r, err = a.back(ctx, o, r)
	}
	reading := discover.Reading{Path: r.Repository.Path, Outcome: r.Outcome, Report: &r}
	return discover.Summary{Outcome: r.Outcome, Directory: reading.Path, Repositories: []discover.Reading{reading}}, err
}

func readAll(ctx context.Context, o gate.Options, a *archive) (discover.Summary, error) {
	s, err := discover.Check(ctx, unrecorded(o))
	for i, reading := range s.Repositories {
		if reading.Report == nil {
			continue
		}
		o.Dir, o.Top = reading.Path, true
		r, err := a.back(ctx, o, *reading.Report)
		if err != nil {
			return s, err
		}
		s.Repositories[i].Report, s.Repositories[i].Outcome = &r, worse(reading.Outcome, r.Outcome)
		s.Outcome = worse(s.Outcome, r.Outcome)
	}
	return s, err
}

// worse keeps a pass from outliving a second reading that found more.
func worse(a, b report.Outcome) report.Outcome {
	return slices.MinFunc([]report.Outcome{a, b}, render.WorstFirst)
}
