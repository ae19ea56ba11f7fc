package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/act/save"
)

// A scratch is a clone and its remote, which both borrow the objects of the measured repository.
type scratch struct {
	dir, gate string
	// tip is the commit that the measured repository has checked out.
	tip string
}

// A change is a commit with its only parent.
type change struct{ commit, parent string }

func newScratch(dir, gate, repository string) (scratch, error) {
	s := scratch{dir: dir}
	program, err := exec.LookPath(gate)
	if err != nil {
		return s, err
	}
	if s.gate, err = filepath.Abs(program); err != nil {
		return s, err
	}
	if repository, err = filepath.Abs(repository); err != nil {
		return s, err
	}
	about, err := s.run(".", "git", "-C", repository, "rev-parse", "--path-format=absolute", "--git-path", "objects", "HEAD")
	if err != nil {
		return s, err
	}
	objects, tip, _ := strings.Cut(strings.TrimSpace(about), "\n")
	s.tip = tip
	err = s.git(
		[]string{"init", "-q", "--initial-branch=main", "--bare", "remote.git"},
		[]string{"init", "-q", "--initial-branch=main", "clone"},
		[]string{"-C", "clone", "remote", "add", "origin", filepath.Join(dir, "remote.git")},
		// The replay moves the branch backwards, and a reflog would make that look like a forced update.
		[]string{"-C", "clone", "config", "core.logAllRefUpdates", "false"},
	)
	if err != nil {
		return s, err
	}
	for _, gitDir := range []string{"remote.git", "clone/.git"} {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, gitDir, "objects/info/alternates"), []byte(objects+"\n"), 0o600))
	}
	return s, err
}

func (s scratch) lastChanges(last int) ([]change, error) {
	listed, err := s.run("clone", "git", "rev-list", "--parents", "--min-parents=1", "--max-parents=1", "--max-count="+strconv.Itoa(last), s.tip)
	var changes []change
	for line := range strings.Lines(listed) {
		commit, parent, _ := strings.Cut(strings.TrimSpace(line), " ")
		changes = append(changes, change{commit, parent})
	}
	return changes, err
}

// replay makes a change the clone's uncommitted work, and returns the plan of save.
func (s scratch) replay(c change) (save.Result, error) {
	var plan save.Result
	err := s.git(
		[]string{"-C", "clone", "reset", "-q", "--hard", c.commit},
		[]string{"-C", "clone", "clean", "-qffdx"},
		[]string{"-C", "clone", "reset", "-q", c.parent},
		[]string{"-C", "clone", "update-ref", "refs/remotes/origin/main", c.parent},
		[]string{"-C", "remote.git", "update-ref", "refs/heads/main", c.parent},
	)
	if err != nil {
		return plan, err
	}
	// A plan that leaves something here comes with an exit code other than 0, so only a missing plan is a failure.
	printed, runErr := s.run("clone", s.gate, "save", "--dry-run", "--format=json")
	if err := json.Unmarshal([]byte(printed), &plan); err != nil || plan.Schema != save.Schema {
		return plan, errors.Join(errors.New("save printed no plan"), runErr, err)
	}
	return plan, nil
}

// git runs commands in order, until one fails.
func (s scratch) git(commands ...[]string) error {
	for _, args := range commands {
		if _, err := s.run(".", "git", args...); err != nil {
			return err
		}
	}
	return nil
}

// run starts a program in a directory of the scratch. The user's own settings and state play no part.
func (s scratch) run(dir, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir = filepath.Join(s.dir, dir)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "GIT_CONFIG_NOSYSTEM=1"}
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %s: %w: %s", program, strings.Join(args, " "), err, stderr.String())
	}
	return string(out), err
}
