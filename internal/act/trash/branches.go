package trash

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/journal"
	"github.com/converge-gate/converge-gate/internal/git"
)

const branchPrefix = "refs/heads/"

// Reflogs returns the reflog of each ref that has one, with the oldest entry first. The refs must exist.
func (b *Bin) Reflogs(ctx context.Context, refs ...string) (map[string][]journal.Step, error) {
	logs := map[string][]journal.Step{}
	if len(refs) == 0 {
		return logs, nil
	}
	out, err := b.Repository().Text(ctx, git.Call{Op: git.ListReflogs, Input: git.Lines(refs)})
	for _, line := range slices.Backward(strings.Split(out, "\n")) {
		if fields := strings.SplitN(line, "\x00", 3); len(fields) == 3 {
			ref, _, _ := strings.Cut(fields[1], "@{")
			logs[ref] = append(logs[ref], journal.Step{ID: fields[0], Message: journal.Text(fields[2])})
		}
	}
	return logs, err
}

// Settings runs a command that lists config.
func (b *Bin) Settings(ctx context.Context, op git.Op) ([]journal.Setting, error) {
	const noneFound = 1
	out, err := b.Repository().Text(ctx, git.Call{Op: op})
	var failure *git.Failure
	if errors.As(err, &failure) && failure.Code == noneFound && failure.Stderr == "" {
		return nil, nil
	}
	var settings []journal.Setting
	for record := range strings.FieldsFuncSeq(out, func(r rune) bool { return r == 0 }) {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		settings = append(settings, journal.Setting{Key: journal.Text(key), Value: journal.Text(value)})
	}
	return settings, err
}

func section(ref journal.Text) string {
	return "branch." + strings.TrimPrefix(string(ref), branchPrefix)
}

// ConfigOf picks a branch's own settings.
func ConfigOf(ref journal.Text, all []journal.Setting) []journal.Setting {
	return slices.DeleteFunc(slices.Clone(all), func(s journal.Setting) bool {
		key, own := strings.CutPrefix(string(s.Key), section(ref)+".")
		return !own || strings.Contains(key, ".")
	})
}

// CheckedOut returns the full names of the branches that some worktree is on.
func (b *Bin) CheckedOut(ctx context.Context) (map[string]bool, error) {
	out, err := b.Repository().Text(ctx, git.Call{Op: git.ListWorktrees})
	branches := map[string]bool{}
	for line := range strings.SplitSeq(out, "\n") {
		if ref, found := strings.CutPrefix(line, "branch "); found {
			branches[ref] = true
		}
	}
	return branches, err
}

// DeleteBranch deletes a branch of the journal, unless it has moved, and then its config.
func (e *Entry) DeleteBranch(ctx context.Context, b journal.Branch) error {
	if err := e.swapRefs(ctx, "clean", "delete "+string(b.Name)+" "+b.ID); err != nil {
		return err
	}
	if len(b.Config) == 0 {
		return nil
	}
	return e.Repository().Run(ctx, git.Call{Op: git.DropConfigSection, Values: []string{section(b.Name)}})
}

// restoreBranch makes the branch again by replaying its reflog, since git has no other way to write
// one. It returns the full name, which is another if the branch's own is taken.
func (e *Entry) restoreBranch(ctx context.Context, b journal.Branch) (string, error) {
	steps := slices.Clone(b.Reflog)
	if len(steps) == 0 || steps[len(steps)-1].ID != b.ID {
		steps = append(steps, journal.Step{ID: b.ID})
	}
	steps = withoutRepeats(steps)
	name, done, err := e.nameFor(ctx, b, steps)
	if err != nil {
		return "", err
	}
	for i := done; i < len(steps); i++ {
		line := "create " + name + " " + steps[i].ID
		if i > 0 {
			line = "update " + name + " " + steps[i].ID + " " + steps[i-1].ID
		}
		if err := e.swapRefs(ctx, cmp.Or(string(steps[i].Message), "undo"), line); err != nil {
			return "", err
		}
	}
	return name, e.restoreConfig(ctx, b, journal.Text(name))
}

// withoutRepeats drops the reflog entries that leave the branch where it was, since git update-ref would not log
// them.
func withoutRepeats(steps []journal.Step) []journal.Step {
	return slices.CompactFunc(steps, func(a, b journal.Step) bool { return a.ID == b.ID })
}

// nameFor returns the first name that is free, or that an interrupted undo already gave to this branch. It also
// returns how many of the reflog's steps that undo had replayed.
func (e *Entry) nameFor(ctx context.Context, b journal.Branch, steps []journal.Step) (name string, done int, err error) {
	branches, err := e.Refs(ctx, branchPrefix)
	if err != nil {
		return "", 0, err
	}
	checkedOut, err := e.CheckedOut(ctx)
	if err != nil {
		return "", 0, err
	}
	for attempt := 0; ; attempt++ {
		name = otherName(string(b.Name), attempt)
		i := slices.IndexFunc(branches, func(other journal.Ref) bool {
			return strings.HasPrefix(name+"/", string(other.Name)+"/") || strings.HasPrefix(string(other.Name), name+"/")
		})
		switch {
		case i < 0 && !checkedOut[name]:
			return name, 0, nil
		case i < 0, string(branches[i].Name) != name:
			continue
		}
		logs, err := e.Reflogs(ctx, name)
		if err != nil {
			return "", 0, err
		}
		had := withoutRepeats(logs[name])
		shared := min(len(had), len(steps))
		sameStart := shared > 0 && slices.EqualFunc(had[:shared], steps[:shared], func(a, b journal.Step) bool {
			return a.ID == b.ID && (a.Message == b.Message || b.Message == "")
		})
		switch {
		case sameStart && shared == len(steps): // it was never deleted, or is back, and may have moved on
			return name, shared, nil
		case sameStart && !checkedOut[name] && branches[i].ID == had[shared-1].ID: // an undo was interrupted
			return name, shared, nil
		case branches[i].ID == b.ID:
			return name, len(steps), nil
		}
	}
}

// otherName returns a name for a branch whose own name is taken. After the first attempt the name has no slash,
// since a branch named a would block every name under a/.
func otherName(ref string, attempt int) string {
	if attempt == 0 {
		return ref
	}
	name := branchPrefix + strings.ReplaceAll(strings.TrimPrefix(ref, branchPrefix), "/", "-") + "-restored"
	if attempt > 1 {
		name += "-" + strconv.Itoa(attempt)
	}
	return name
}

// restoreConfig adds what is missing. A key that has another value by now is left as it is.
func (e *Entry) restoreConfig(ctx context.Context, b journal.Branch, name journal.Text) error {
	if len(b.Config) == 0 {
		return nil
	}
	all, err := e.Settings(ctx, git.ListBranchConfig)
	if err != nil {
		return err
	}
	var wanted []journal.Setting
	for _, s := range b.Config {
		s.Key = journal.Text(section(name) + strings.TrimPrefix(string(s.Key), section(b.Name)))
		wanted = append(wanted, s)
	}
	for _, s := range wanted {
		changed := slices.ContainsFunc(all, func(have journal.Setting) bool { return have.Key == s.Key && !slices.Contains(wanted, have) })
		if changed || slices.Contains(all, s) {
			continue
		}
		if err := e.Repository().Run(ctx, git.Call{Op: git.AddConfigValue, Values: []string{string(s.Key), string(s.Value)}}); err != nil {
			return err
		}
	}
	return nil
}
