package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/converge-gate/converge-gate/internal/test/cases"
)

func (j job) record(now time.Time) (*matrix, error) {
	all, err := cases.Load(j.scripts)
	if err != nil {
		return nil, err
	}
	if err := cases.CheckControls(all); err != nil {
		return nil, err
	}
	chosen := map[string]bool{}
	for _, c := range all {
		if j.selected.MatchString(c.Name) {
			chosen[c.Name], chosen[c.Control] = true, true
		}
	}
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no case matches %s", j.selected)
	}
	scratch, err := cases.NewScratch()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	m := &matrix{Time: now, Variant: j.variant, Platform: runtime.GOOS + "/" + runtime.GOARCH}
	m.Git, err = output(scratch, "git", "version")
	if err != nil {
		return nil, err
	}
	m.Subjects, err = j.buildAll(scratch)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(j.out, 0o755); err != nil {
		return nil, err
	}
	m.dir, err = os.MkdirTemp(j.out, now.Format("20060102T150405Z-"))
	if err != nil {
		return nil, err
	}
	rows := make([][]row, len(all))
	var g errgroup.Group
	g.SetLimit(runtime.NumCPU())
	for i, c := range all {
		g.Go(func() (err error) {
			rows[i], err = j.runCase(m, c, chosen[c.Name], scratch)
			return err
		})
	}
	if err := g.Wait(); err != nil {
		return nil, err
	}
	m.Rows = slices.Concat(rows...)
	return m, m.write()
}

func (j job) buildAll(scratch string) ([]subject, error) {
	labels, revisions := []string{"gate"}, slices.Concat(j.revisions, []string{""})
	if len(j.revisions) == 2 {
		labels = []string{"before", "after"}
	}
	subjects := make([]subject, len(labels))
	for i, label := range labels {
		var err error
		subjects[i], err = build(j.project, revisions[i], label, scratch)
		if err != nil {
			return nil, err
		}
	}
	return subjects, nil
}

// runCase builds the fixture anew for each subject, at the same path, so that the two are alike.
func (j job) runCase(m *matrix, c cases.Case, chosen bool, scratch string) ([]row, error) {
	r := row{Case: c.Name, About: c.About, Script: c.Hash, Control: c.Control, Expected: c.Expected}
	var swept []row
	for i, s := range m.Subjects {
		if !chosen {
			r.Cells = append(r.Cells, cell{Status: notRun})
			continue
		}
		runner := cases.Runner{Gate: s.binary, Variant: j.variant, Scratch: scratch, Replay: s.replay}
		var f faultRuns
		if j.faults && i == len(m.Subjects)-1 {
			runner.After = f.sweep
		}
		result, dir := runner.Run(c), path.Join(s.Label, c.Name)
		got, err := m.keep(dir, result)
		if err != nil {
			return nil, err
		}
		got.Status, got.Note = judge(c, result, s)
		r.Cells = append(r.Cells, got)
		if f.runs > 0 {
			extra, err := f.row(m, c, dir)
			if err != nil {
				return nil, err
			}
			swept = append(swept, extra)
		}
	}
	return append([]row{r}, swept...), nil
}

// volatile matches files that hold inode numbers, times or random names.
var volatile = regexp.MustCompile(`/(index|sharedindex\.\w+|reftable/.*|lfs/(cache|tmp)/.*)$`)

// keep writes one run's log, transcripts and manifests.
func (m *matrix) keep(dir string, result cases.Result) (cell, error) {
	var c cell
	errs := []error{m.save(&c, dir, "log.txt", []byte(result.Output))}
	fixture := sha256.New()
	for i, r := range result.Readings {
		var manifest strings.Builder
		for _, name := range slices.Sorted(maps.Keys(r.Manifest)) {
			line := fmt.Sprintf("%q %s\n", "."+name, r.Manifest[name])
			manifest.WriteString(line)
			if !volatile.MatchString(name) {
				fixture.Write([]byte(line))
			}
		}
		name := fmt.Sprintf("%d-%s", i+1, r.Command)
		if len(r.Raw) > 0 {
			errs = append(errs, m.save(&c, dir, name+".jsonl", r.Raw))
		}
		errs = append(errs, m.save(&c, dir, name+".manifest.txt", []byte(manifest.String())))
		c.Observed, c.Fixture = append(c.Observed, r.Answer), fmt.Sprintf("%x", fixture.Sum(nil))
	}
	return c, errors.Join(errs...)
}

func (m *matrix) save(c *cell, dir, name string, data []byte) error {
	c.Files = append(c.Files, path.Join(dir, name))
	if err := os.MkdirAll(filepath.Join(m.dir, dir), 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(m.dir, dir, name), data, 0o644)
}
