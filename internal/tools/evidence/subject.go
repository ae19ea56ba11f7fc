package main

import (
	"bytes"
	"debug/buildinfo"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/converge-gate/converge-gate/internal/test/cases"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A subject is one build of the gate.
type subject struct {
	Label string `json:"label"`
	// Commit and Clean are what git says of the source, and what Go stamped the binary with.
	Commit string `json:"commit"`
	Clean  bool   `json:"clean"`
	binary string
}

// build compiles a revision from a clone of its own, or with no revision the working tree.
func build(project, revision, label, scratch string) (s subject, err error) {
	s = subject{Label: label, binary: filepath.Join(scratch, label, "converge-gate")}
	source, name := project, revision
	if revision == "" {
		name = "HEAD"
	}
	s.Commit, err = output(project, "git", "rev-parse", "--verify", "--end-of-options", name+"^{commit}")
	if err != nil {
		return s, fmt.Errorf("%q is no revision of the project: %w", name, err)
	}
	if revision != "" {
		source = filepath.Join(scratch, label+"-source")
		if _, err := output(scratch, "git", "clone", "-q", "--shared", "--no-checkout", project, source); err != nil {
			return s, err
		}
		if _, err := output(source, "git", "checkout", "-q", "--detach", s.Commit); err != nil {
			return s, err
		}
	}
	if _, err := output(source, "go", "build", "-buildvcs=true", "-o", s.binary, "./cmd/converge-gate"); err != nil {
		return s, err
	}
	info, err := buildinfo.ReadFile(s.binary)
	if err != nil {
		return s, err
	}
	stamp := map[string]string{}
	for _, setting := range info.Settings {
		stamp[setting.Key] = setting.Value
	}
	s.Clean = stamp["vcs.modified"] == "false"
	if stamp["vcs.revision"] != s.Commit {
		return s, fmt.Errorf("go stamped the build of %s with the revision %q: run it in a clone, not a linked worktree", s.Commit, stamp["vcs.revision"])
	}
	return s, nil
}

// replay falls back on the subject's own verify, since another revision can have other rules.
func (s subject) replay(file string, t *transcripts.Transcript) error {
	err := cases.Reproduce(t)
	if err != nil && exec.Command(s.binary, "verify", file).Run() == nil {
		return nil
	}
	return err
}

func output(dir, name string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w: %s", name, args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}
