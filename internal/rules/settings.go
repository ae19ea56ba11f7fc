package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/internal/forest"
	"github.com/converge-gate/converge-gate/internal/rules/internal/globs"
	"github.com/converge-gate/converge-gate/internal/rules/internal/waiver"
	"github.com/converge-gate/converge-gate/verdict"
)

// Settings are the choices that both flags and the config file can make, in their clean form.
type Settings struct {
	// Allow are CODE or CODE:GLOB.
	Allow                                 []string
	Places, Disposable, Precious, Targets []string
	// Rewrites are FROM=TO, both absolute.
	Rewrites []string
	Bare     string
}

// Add checks one value of one key. A relative path to this machine's disk starts at base.
func (s *Settings) Add(key, value, base string) error {
	// Each of these would otherwise be taken for a name, and silently match nothing.
	switch _, to, _ := strings.Cut(value, "="); {
	case strings.TrimSpace(value) == "":
		return errors.New("the value is empty")
	case strings.Contains(value, "\x00"):
		return errors.New("the value holds a NUL")
	case strings.HasPrefix(value+"/", "~/"), key == "map" && strings.HasPrefix(strings.TrimSpace(to)+"/", "~/"):
		return fmt.Errorf("only a shell expands the ~ in %q: write the whole path", value)
	case strings.Contains(value, ", ") && (key == "allow" || key == "disposable" || key == "precious" || key == "targets"):
		return fmt.Errorf("%q looks like several values: give each one by itself", value)
	}
	clean := paths.Clean(value)
	switch key {
	case "allow":
		w, err := waiver.Parse(value, base)
		if err != nil {
			return err
		}
		s.Allow = append(s.Allow, w.Allow())
	case "places":
		if clean == "." || clean == ".." || clean == "/" {
			return fmt.Errorf("%q cannot be a place: name a directory that holds only worktrees", value)
		}
		s.Places = append(s.Places, clean)
	case "disposable":
		return s.addDisposable(clean, base)
	case "precious":
		glob, err := globs.ForFiles(value, base)
		if err != nil {
			return err
		}
		s.Precious = append(s.Precious, glob)
	case "targets":
		if err := globs.Check(value); err != nil {
			return err
		}
		s.Targets = append(s.Targets, paths.Clean(strings.TrimSpace(value)))
	case "map":
		from, to, _ := strings.Cut(value, "=")
		from, to = strings.TrimSpace(from), strings.TrimSpace(to)
		if !paths.IsAbs(from) || to == "" {
			return fmt.Errorf("%q is not FROM=TO with an absolute FROM, such as /workspaces/ws=.", value) //nolint:revive,staticcheck // the dot is the example's
		}
		s.Rewrites = append(s.Rewrites, paths.Clean(from)+"="+paths.Join(base, to))
	case "bare":
		if s.Bare != "" {
			return errors.New("only one bare repository can be named")
		}
		s.Bare = paths.Join(base, value)
	}
	return nil
}

func (s *Settings) addDisposable(glob, base string) error {
	switch {
	case glob == ".git", globs.Blanket(glob):
		return fmt.Errorf("%q cannot be disposable: name what can be made again, such as .venv or *.o", glob)
	case strings.ContainsAny(glob, "/*?"), glob == ".", glob == "..":
		if _, err := globs.ForFiles(glob, base); err != nil {
			return err
		}
	default: // any other name is valid as a name, even if it is not as a glob
		if err := globs.CheckCost(glob); err != nil {
			return err
		}
	}
	s.Disposable = append(s.Disposable, glob)
	return nil
}

// checkCost refuses the globs that [Settings.Add] would for their cost. A replay's come from anyone's transcript.
func (s Settings) checkCost() error {
	for _, glob := range slices.Concat(s.Allow, s.Disposable, s.Precious, s.Targets) {
		if err := globs.CheckCost(glob); err != nil {
			return err
		}
	}
	return nil
}

// waivers returns the values of Allow, as a flag's.
func (s Settings) waivers() []waiver.Waiver {
	var all []waiver.Waiver
	for _, value := range s.Allow {
		code, glob, _ := strings.Cut(value, ":")
		all = append(all, waiver.Waiver{Code: verdict.Code(code), Glob: glob, Source: verdict.ByFlag})
	}
	return all
}

// CheckForbidden refuses a value of --forbid that is no code.
func CheckForbidden(code verdict.Code) error {
	if slices.Contains(verdict.Codes(), code) {
		return nil
	}
	return waiver.CheckCode(code)
}

// plus returns the settings with the flags' added, or those of a file that outranks them. Only a bare is replaced.
func (s Settings) plus(flags Settings) Settings {
	return Settings{
		Allow: slices.Concat(s.Allow, flags.Allow), Places: slices.Concat(s.Places, flags.Places),
		Disposable: slices.Concat(s.Disposable, flags.Disposable), Precious: slices.Concat(s.Precious, flags.Precious),
		Rewrites: slices.Concat(flags.Rewrites, s.Rewrites), Bare: cmp.Or(flags.Bare, s.Bare),
		Targets: slices.Concat(s.Targets, flags.Targets),
	}
}

// layout gives a place that lies inside the clone as a relative one, so that it holds in every working tree.
func (s Settings) layout(clone string) forest.Layout {
	l := forest.Layout{Places: forest.DefaultPlaces()}
	for _, place := range s.Places {
		if rel, ok := paths.Rel(clone, place); ok && clone != "" && rel != "." {
			place = rel
		}
		l.Places = append(l.Places, place)
	}
	for _, rewrite := range s.Rewrites {
		from, to, _ := strings.Cut(rewrite, "=")
		l.Map = append(l.Map, forest.Rewrite{From: from, To: to})
	}
	return l
}
