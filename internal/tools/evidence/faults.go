package main

import (
	"errors"
	"fmt"

	"github.com/converge-gate/converge-gate/internal/test/cases"
)

// faultRuns collects the fault injection of one case.
type faultRuns struct {
	runs   int
	sample []byte
	err    error
}

// sweep returns no error, since what faults show has no bearing on the real run's row.
func (f *faultRuns) sweep(r cases.Reading) error {
	s, err := r.Sweep(cases.EveryFault)
	f.runs, f.sample, f.err = f.runs+s.Runs, s.Sample, errors.Join(f.err, err)
	return nil
}

func (f *faultRuns) row(m *matrix, c cases.Case, dir string) (row, error) {
	got := cell{Status: harness, Note: fmt.Sprintf("%d faulted runs, under the working tree's rules", f.runs)}
	err := m.save(&got, dir, "faults-sample.jsonl", f.sample)
	if f.err != nil {
		got.Status, err = harnessFail, errors.Join(err, m.save(&got, dir, "faults.txt", []byte(f.err.Error()+"\n")))
	}
	r := row{Case: c.Name + " (faults)", About: "Each probe fails in turn, and nothing that was kept may pass.", Script: c.Hash}
	for range m.Subjects[1:] {
		r.Cells = append(r.Cells, cell{Status: notRun})
	}
	r.Cells = append(r.Cells, got)
	return r, err
}
