// Package rescue copies the work that a report finds at risk into git bundles.
//
// It decides nothing about what is at risk, and like a reading it changes nothing:
// the checkout is asked only through [machine.Runner], and all other git commands
// run in scratch repositories that know nothing of its config or hooks.
package rescue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/machine"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// DefaultMaxSize is the limit when [Options] give none.
const DefaultMaxSize = 1 << 30

// Options shape a rescue.
type Options struct {
	// Out is the directory to write. It must be new or empty, and outside the checkout.
	Out string
	// MaxSize bounds both the files that are read and the bytes that are left in Out.
	MaxSize int64
	// Git runs the commands in the scratch repositories. Nil means the real git.
	Git git.Runner
}

// A run is one rescue.
type run struct {
	report   report.Report
	holdings []finding.Holding
	stores   []finding.Store
	// siteDirs has the real path of each site, by its name in the report.
	siteDirs map[string]string

	runner git.Runner
	result Result
	asker  probe.Asker
	out    *output
	// read counts the working files, and written what is left in the output.
	read, written budget
	// directories are the names taken under restoredDir.
	directories names
}

// Write rescues the work at risk in a reading for check, waived or not.
//
// If it returns an error it leaves nothing behind, and it creates nothing when
// there is nothing to save. Without an error the result may still list work that
// was not saved. A [UsageError] means that the options were refused.
func Write(ctx context.Context, found reading.Result, o Options) (Result, error) {
	r := found.Report
	if len(r.Sites) == 0 {
		return Result{}, errors.New("nothing was saved: the report is of no reading")
	}
	dir, err := checkOutput(r, o.Out)
	if err != nil {
		return Result{}, err
	}
	limit := budget{limit: cmp.Or(o.MaxSize, DefaultMaxSize)}
	x := &run{
		report: r, holdings: found.Holdings, stores: found.Stores, siteDirs: siteDirs(r),
		runner: o.Git, asker: &machine.Runner{}, read: limit, written: limit, directories: names{},
	}
	if x.runner == nil {
		x.runner = git.Launcher{}
	}
	x.result = Result{Schema: Schema, Bundles: []Bundle{}, Restore: []string{}, NotSaved: []Omission{}, LeftOut: []Omission{}}
	err = x.save(ctx, dir)
	if ctx.Err() != nil && (err != nil || x.out == nil) {
		err = errors.New("the rescue was interrupted")
	}
	if err != nil {
		return Result{}, errors.Join(fmt.Errorf("nothing was saved: %w", err), x.out.abandon())
	}
	return x.result, nil
}

func siteDirs(r report.Report) map[string]string {
	dirs := map[string]string{}
	for _, s := range r.Sites {
		if dir := cmp.Or(s.Directory, s.RecordedPath); dir != nil {
			dirs[s.Path] = *dir
		}
	}
	return dirs
}

func (x *run) save(ctx context.Context, dir string) (err error) {
	x.listOmissions()
	repositories := x.plan()
	if len(repositories) == 0 {
		return nil
	}
	for _, repo := range repositories {
		for _, tree := range repo.trees {
			if err := tree.measure(&x.read); err != nil {
				return err
			}
		}
	}
	if x.out, err = claimOutput(dir); err != nil {
		return err
	}
	var steps []step
	for _, repo := range repositories {
		bundle, err := repo.save(ctx)
		var refused refusal
		switch {
		case errors.As(err, &refused):
			repo.notSaved(repo.site, "the repository could not be read: "+refused.Error())
		case err != nil:
			return err
		case len(bundle.Refs) > 0:
			x.result.Bundles, steps = append(x.result.Bundles, bundle), append(steps, repo.restore(bundle)...)
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(x.result.Bundles) == 0 {
		return x.out.abandon()
	}
	for _, s := range steps {
		x.result.Restore = append(x.result.Restore, s.join(" && "))
	}
	x.result.Directory, x.result.Note = dir, NoteFile
	if err := x.out.write(NoteFile, func(f *os.File) error {
		_, err := f.WriteString(note(x.result, steps))
		return err
	}); err != nil {
		return err
	}
	return x.out.publish()
}

// save writes the repository's bundle, unless nothing in it can be saved.
func (repo *repository) save(ctx context.Context) (bundle Bundle, err error) {
	if err := repo.open(ctx); err != nil {
		return Bundle{}, err
	}
	defer os.RemoveAll(filepath.Dir(repo.git.GitDir))
	if err := repo.addTips(ctx); err != nil {
		return Bundle{}, err
	}
	for _, tree := range repo.trees {
		var refused refusal
		if err := tree.checkpoint(ctx); errors.As(err, &refused) {
			repo.notSaved(tree.site, "its uncommitted files could not be read: "+refused.Error())
		} else if err != nil {
			return Bundle{}, err
		}
	}
	if len(repo.refs) == 0 {
		return Bundle{}, nil
	}
	return repo.bundle(ctx)
}
