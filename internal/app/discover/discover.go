// Package discover loops over the repositories under a directory.
//
// What counts as a repository, and what their readings add up to, is for the rules to say.
package discover

import (
	"context"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/report"
)

type (
	// Found is what lies under a directory.
	Found finding.Search
	// A Repository is one reading to make, with gate.Options Dir and Top set.
	Repository = finding.Repository
	// Unread is a directory that could not be searched.
	Unread = finding.Unread
)

// Repositories returns each repository under dir once, however many worktrees it
// has. Bare repositories and clones inside other checkouts count; submodules are
// left to their superproject. An error means that dir is no directory.
func Repositories(ctx context.Context, dir string) (Found, error) {
	return find(ctx, reading.Options{Dir: dir})
}

func find(ctx context.Context, o reading.Options) (Found, error) {
	o.NoTranscript = true
	result, err := reading.Run(ctx, o, reading.Question{Command: report.SearchCommand})
	if err != nil {
		return Found{}, err
	}
	return Found(*result.Search), nil
}

// Each calls visit for every repository under o.Dir that is no stray, in path order,
// with the options that read it. It stops at visit's first error.
func Each(ctx context.Context, o gate.Options, visit func(gate.Options, Repository) error) (Found, error) {
	if err := Validate(o); err != nil {
		return Found{}, err
	}
	found, err := find(ctx, reading.Options{Dir: o.Dir, Jobs: o.Jobs, Timeout: o.Timeout})
	if err != nil {
		return found, err
	}
	o, err = found.KeepTranscriptsOut(o)
	if err != nil {
		return found, err
	}
	for _, r := range found.Repositories {
		if r.Stray {
			continue
		}
		o.Dir, o.Top = r.Dir, true
		if err := visit(o, r); err != nil {
			return found, err
		}
	}
	return found, nil
}

// Validate tells bad options, which are the caller's, from one repository's bad config file.
func Validate(o gate.Options) error { return reading.Validate(reading.Options(o)) }

// KeepTranscriptsOut settles where the transcripts go. Each reading avoids its own
// checkout only, and would write into another, such as a versioned home directory.
func (f Found) KeepTranscriptsOut(o gate.Options) (gate.Options, error) {
	if o.NoTranscript || o.TranscriptTo != nil {
		return o, nil
	}
	var tops []string
	for _, r := range f.Repositories {
		tops = append(tops, r.Dir)
		tops = append(tops, r.Worktrees...)
	}
	dir, err := reading.TranscriptDir(reading.Options(o), tops)
	o.TranscriptDir = dir
	return o, err
}
