package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/act/save"
	"github.com/converge-gate/converge-gate/internal/app/discover"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/internal/view/saveplan"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/report"
)

func init() { register(newSave) }

func newSave() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "save [PATH...]",
		Short: "Push the work at risk to the remote, as checkpoint branches",
		Long: `Save reads the repository as check does, prints a plan, and asks. It then pushes each branch,
stash entry and dirty working tree that is at risk to a branch under checkpoint/. It moves no
other branch, never forces, and leaves HEAD, the index, the files and the stash as they are.

Whoever can read the remote will see the work. Likely secrets, environments and files of over
50 MiB are held back, and so is what the reading waives. A PATH in a linked worktree saves only
that worktree.

Exit codes: 0 nothing is left at risk, 1 something is, 2 bad usage or no terminal to ask on.`,
		Example: `  converge-gate save
  converge-gate save --yes --remote backup --include 'testdata/*.pem'
  converge-gate save --recursive ~/src --dry-run`,
	}
	flags, acting := addReadFlags(cmd), addActingFlags(cmd)
	var include []string
	var remote string
	cmd.Flags().StringVar(&remote, "remote", "", "push to the remote `NAME` (default where git push would)")
	cmd.Flags().StringArrayVar(&include, "include", nil, "push the files that match `GLOB`, although they would be held back")
	recursive := cmd.Flags().BoolP("recursive", "r", false, "save every repository under each PATH")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		options := save.Options{Include: include, Git: launcher(cmd)}
		if w := cmd.ErrOrStderr(); isTerminal(w) {
			// Print whole lines and do not overwrite them, because git may prompt for a password next.
			options.Progress = func(done, total int, to string) { fmt.Fprintf(w, "pushing to %s (%d of %d done)\n", to, done, total) }
		}
		plan, err := save.NewPlan(options)
		if err != nil {
			return err
		}
		planner := savePlanner{cmd: cmd, plan: plan, remote: remote}
		if *recursive {
			err = planner.addRecursively(flags.get(), args)
		} else {
			err = planner.addPaths(flags.get(), args)
		}
		if err != nil {
			return err
		}
		shown := map[*save.Repository]int{}
		for _, repo := range plan.Repositories {
			shown[repo] = len(repo.Stays)
		}
		return confirmAndApply(cmd, acting, plannedChange[save.Result]{
			empty:       plan.Count(save.Planned) == 0,
			question:    "Push " + words.Count(plan.Count(save.Planned), "checkpoint") + "?",
			printPlan:   onPage(func(p *reporttext.Page) { saveplan.Plan(p, plan.Result) }),
			printResult: onPage(func(p *reporttext.Page) { saveplan.Result(p, plan.Result, shown) }),
			document:    func() save.Result { return plan.Result },
			do: func(ctx context.Context) bool {
				plan.Do(ctx)
				return plan.Complete()
			},
		})
	}
	return cmd
}

// A savePlanner makes the readings that the command line asks for, and adds each to a plan.
type savePlanner struct {
	cmd    *cobra.Command
	plan   *save.Plan
	remote string
}

func (p savePlanner) read(o gate.Options) (reading.Result, error) {
	var erase func()
	o.Progress, erase = progress(p.cmd.ErrOrStderr(), "probes")
	defer erase()
	q := reading.Question{Command: report.CheckCommand}
	q.Purpose.Save, q.Purpose.PushTo = true, p.remote
	found, err := reading.Run(p.cmd.Context(), reading.Options(o), q)
	if err != nil || p.remote == "" {
		return found, err
	}
	clone := slices.IndexFunc(found.Stores, func(s finding.Store) bool { return s.Submodule == "" })
	if clone < 0 {
		return found, nil // the clone could not be read, and the report says why
	}
	for _, m := range found.Stores[clone].Remotes {
		if m.Name == p.remote && m.Distrust != "" {
			return found, fmt.Errorf("a push to remote %s would save nothing: %s", words.Name(m.Name), m.Distrust)
		} else if m.Name == p.remote {
			return found, nil
		}
	}
	return found, fmt.Errorf("there is no remote %s: git remote -v lists them", words.Name(p.remote))
}

// addPaths plans to save the worktrees that contain the given paths. With no paths, it plans the whole repository.
func (p savePlanner) addPaths(o gate.Options, args []string) error {
	if len(args) == 0 {
		found, err := p.read(o)
		if err == nil {
			p.plan.Add(p.cmd.Context(), found, func(string) bool { return true })
		}
		return err
	}
	var readings []reading.Result
	var named [][]string
	for _, arg := range args {
		o := o
		o.Dir = startDir(o.Dir, []string{arg})
		dir, err := realDirectory(o.Dir)
		if err != nil {
			return err
		}
		found, err := p.read(o)
		if err != nil {
			return err
		}
		common := found.Report.Repository.CommonDir
		i := slices.IndexFunc(readings, func(r reading.Result) bool { return common != "" && r.Report.Repository.CommonDir == common })
		if i < 0 {
			i = len(readings)
			readings, named = append(readings, found), append(named, nil)
		}
		named[i] = append(named[i], dir)
	}
	for i, found := range readings {
		p.plan.Add(p.cmd.Context(), found, selectWorktrees(found.Report, named[i]))
	}
	return nil
}

func realDirectory(name string) (string, error) {
	dir, err := filepath.Abs(name)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is no directory: save takes whole working trees", words.Name(name))
	}
	return filepath.ToSlash(dir), nil
}

// addRecursively plans to save every repository under each path.
func (p savePlanner) addRecursively(o gate.Options, args []string) error {
	dirs := []string{o.Dir}
	if len(args) > 0 {
		dirs = nil
	}
	for _, arg := range args {
		dirs = append(dirs, startDir(o.Dir, []string{arg}))
	}
	for _, o.Dir = range dirs {
		found, err := discover.Each(p.cmd.Context(), o, p.addFound)
		if err != nil {
			return err
		}
		if len(found.Repositories)+len(found.Unread) == 0 {
			return errors.New("there is no repository under " + words.Name(found.Dir))
		}
		for _, unread := range found.Unread {
			p.plan.AddUnread(unread.Path, "it could not be searched: "+unread.Cause)
		}
		for _, r := range found.Repositories {
			if r.Stray {
				p.plan.AddUnread(r.Dir, "its .git leads to no repository that knows it")
			}
		}
	}
	return nil
}

// addFound plans to save one repository that the search found. If that fails, for example because its
// config file is invalid or it lacks the remote that --remote names, the plan records the error and the
// search continues.
func (p savePlanner) addFound(o gate.Options, r discover.Repository) error {
	found, err := p.read(o)
	switch {
	case err != nil:
		p.plan.AddUnread(r.Dir, err.Error())
	case r.Outside:
		p.plan.Add(p.cmd.Context(), found, selectWorktrees(found.Report, r.Paths()))
	default:
		p.plan.Add(p.cmd.Context(), found, func(string) bool { return true })
	}
	return p.cmd.Context().Err()
}

// selectWorktrees returns a filter for the sites to save. For each directory, it selects the innermost
// worktree that contains the directory, and the worktrees nested in that one. A directory that lies in no
// linked worktree selects the whole repository.
func selectWorktrees(r report.Report, dirs []string) func(site string) bool {
	var tops []string
	for _, dir := range dirs {
		holder := report.Site{Path: ".", Directory: new("")}
		for _, s := range r.Sites {
			if s.Directory != nil && paths.Within(*s.Directory, dir) && len(*s.Directory) > len(*holder.Directory) {
				holder = s
			}
		}
		if holder.Path == "." {
			return func(string) bool { return true }
		}
		tops = append(tops, *holder.Directory)
	}
	selected := map[string]bool{}
	for _, s := range r.Sites {
		if s.Path != "." && s.Directory != nil && slices.ContainsFunc(tops, func(top string) bool { return paths.Within(top, *s.Directory) }) {
			selected[s.Path] = true
		}
	}
	return func(site string) bool { return selected[site] }
}
