package git

import (
	"fmt"
	"regexp"
	"strings"
)

// An Op names one row of the writing table.
type Op string

// A row is one command. Its arguments are laid out as
//
//	argv [-- Remote] [Revisions] [-- Paths]
type row struct {
	// argv is the subcommand and its flags. A {} takes one of the call's Values. It
	// must follow "--flag=", or come after a "--", so that no value becomes a flag.
	argv []string
	// remote, revisions and paths say which operands it takes.
	remote, revisions, paths bool
	// parents makes each revision after the first a parent, as git commit-tree takes them.
	parents bool
	// only, if set, is what each revision must match.
	only func() *regexp.Regexp
	// filters lets the user's clean and smudge filters or signing program run, in the user's environment.
	filters bool
	// network lets it reach a remote with the user's credentials.
	network bool
	// hooks lets the repository's hooks run.
	hooks bool
	// config gives it settings of its own.
	config func(Call) []setting
}

func (r row) arguments(call Call) ([]string, error) {
	refuse := func(why string) ([]string, error) { return nil, fmt.Errorf("git %s %s", call.Op, why) }
	switch {
	case len(r.argv) == 0:
		return refuse("is not in the table of commands")
	case strings.Count(strings.Join(r.argv, " "), "{}") != len(call.Values):
		return refuse("was given the wrong number of values")
	case r.remote != (call.Remote != ""), !r.revisions && len(call.Revisions) > 0, !r.paths && len(call.Paths) > 0:
		return refuse("takes other kinds of operand")
	}
	if r.only != nil && len(call.Revisions) == 0 {
		return refuse("would go by the config, with no revision")
	}
	var args []string
	values := call.Values
	for _, arg := range r.argv {
		if before, after, ok := strings.Cut(arg, "{}"); ok {
			arg = before + values[0] + after
			values = values[1:]
		}
		args = append(args, arg)
	}
	if r.remote {
		args = append(args, "--", call.Remote)
	}
	for i, revision := range call.Revisions {
		if revision == "" || revision[0] == '-' || r.only != nil && !r.only().MatchString(revision) {
			return refuse(fmt.Sprintf("cannot take %q for a revision", revision))
		}
		if r.parents && i > 0 {
			args = append(args, "-p")
		}
		args = append(args, revision)
	}
	if r.paths {
		args = append(args, "--")
	}
	return append(args, call.Paths...), nil
}
