// Command heldback measures how often save holds back ordinary work.
//
//	go build -o converge-gate ./cmd/converge-gate
//	go run ./internal/tools/heldback -gate ./converge-gate [-last 300] REPOSITORY...
//
// It replays the last commits of each repository, merges aside, in a scratch clone. For each commit, the clone's
// branch, its index and its remote are at the parent, and its files are those of the commit. So the change is
// uncommitted, and the files that it adds are untracked. Then it runs save --dry-run, and lists what would stay.
//
// It only reads the repositories. It exits 1 if more than 5% of all commits have something held back.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
)

// mostPercent is the share of commits that may have something held back.
const mostPercent = 5

func main() {
	gate := flag.String("gate", "converge-gate", "the program to measure")
	last := flag.Int("last", 300, "how many of the newest commits to take")
	flag.Parse()
	if flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: heldback [-gate PROGRAM] [-last N] REPOSITORY...")
		os.Exit(2)
	}
	var total tally
	for _, repository := range flag.Args() {
		t, err := measure(*gate, repository, *last, os.Stdout)
		if err != nil {
			fmt.Fprintln(os.Stderr, "heldback:", err)
			os.Exit(2)
		}
		fmt.Printf("%s: %s\n", repository, t)
		total = tally{total.commits + t.commits, total.held + t.held, total.empty + t.empty}
	}
	fmt.Printf("in all: %s\n", total)
	if total.held*100 > total.commits*mostPercent {
		os.Exit(1)
	}
}

// A tally counts commits.
type tally struct {
	commits, held int
	// empty are those in which save found no work at all. Many of them would mean that the replay is broken.
	empty int
}

func (t tally) String() string {
	return fmt.Sprintf("%d of %d commits have something held back, and %d have nothing to save", t.held, t.commits, t.empty)
}

// measure replays one repository, and writes a line for each thing that is held back.
func measure(gate, repository string, last int, out io.Writer) (tally, error) {
	var t tally
	dir, err := os.MkdirTemp("", "converge-gate-heldback-")
	if err != nil {
		return t, err
	}
	defer os.RemoveAll(dir)
	s, err := newScratch(dir, gate, repository)
	if err != nil {
		return t, err
	}
	changes, err := s.lastChanges(last)
	if err != nil {
		return t, err
	}
	for _, c := range changes {
		plan, err := s.replay(c)
		if err != nil {
			return t, fmt.Errorf("commit %s of %s: %w", c.commit, repository, err)
		}
		t.commits++
		switch {
		case plan.Staying() > 0:
			t.held++
		case plan.Complete():
			t.empty++
		}
		for _, repo := range plan.Repositories {
			for _, stay := range repo.Stays {
				fmt.Fprintf(out, "%.12s %s\n", c.commit, stay.Message)
			}
		}
	}
	return t, nil
}
