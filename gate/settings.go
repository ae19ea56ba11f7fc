package gate

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/converge-gate/converge-gate/internal/forest"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/verdict"
)

// settings are the choices that both flags and the config file can make, in their clean form.
type settings struct {
	allow, places, disposable, precious []string
	// rewrites are FROM=TO, both absolute.
	rewrites []string
	bare     string
}

func (s *settings) takeFlags(o Options, cwd string) error {
	var allow []string
	for _, code := range o.Allow {
		allow = append(allow, string(code))
	}
	for _, flag := range []struct {
		name, key string
		values    []string
	}{
		{"allow", "allow", allow}, {"place", "places", o.Places}, {"disposable", "disposable", o.Disposable},
		{"precious", "precious", o.Precious}, {"map", "map", o.Map},
		{"bare", "bare", slices.DeleteFunc([]string{o.Bare}, func(s string) bool { return s == "" })},
	} {
		for _, value := range flag.values {
			if err := s.add(flag.key, filepath.ToSlash(value), cwd); err != nil {
				return fmt.Errorf("--%s: %w", flag.name, err)
			}
		}
	}
	return nil
}

// add checks one value of one key. A relative path to this machine's disk starts at base.
func (s *settings) add(key, value, base string) error {
	// Each of these would otherwise be taken for a name, and silently match nothing.
	switch _, to, _ := strings.Cut(value, "="); {
	case strings.TrimSpace(value) == "":
		return errors.New("the value is empty")
	case strings.Contains(value, "\x00"):
		return errors.New("the value holds a NUL")
	case strings.HasPrefix(value+"/", "~/"), key == "map" && strings.HasPrefix(strings.TrimSpace(to)+"/", "~/"):
		return fmt.Errorf("only a shell expands the ~ in %q: write the whole path", value)
	case strings.Contains(value, ", ") && (key == "allow" || key == "disposable" || key == "precious"):
		return fmt.Errorf("%q looks like several values: give each one by itself", value)
	}
	clean := paths.Clean(value)
	switch key {
	case "allow":
		return s.addAllow(strings.TrimSpace(value))
	case "places":
		if clean == "." || clean == ".." || clean == "/" {
			return fmt.Errorf("%q cannot be a place: name a directory that holds only worktrees", value)
		}
		s.places = append(s.places, clean)
	case "disposable":
		if strings.ContainsAny(clean, "/*?") || clean == "." || clean == ".." || clean == ".git" {
			return fmt.Errorf("%q is not the name of a directory: give the name alone, such as .venv, and it applies at any depth", value)
		}
		s.disposable = append(s.disposable, clean)
	case "precious":
		return s.addPrecious(clean, base)
	case "map":
		from, to, _ := strings.Cut(value, "=")
		if from, to = strings.TrimSpace(from), strings.TrimSpace(to); !paths.IsAbs(from) || to == "" {
			return fmt.Errorf("%q is not FROM=TO with an absolute FROM, such as /workspaces/ws=.", value) //nolint:revive,staticcheck // the dot is the example's
		}
		s.rewrites = append(s.rewrites, paths.Clean(from)+"="+paths.Join(base, to))
	case "bare":
		if s.bare != "" {
			return errors.New("only one bare repository can be named")
		}
		s.bare = paths.Join(base, value)
	}
	return nil
}

func (s *settings) addPrecious(glob, base string) error {
	// A leading slash anchors a glob, so a whole path would protect nothing.
	wholePath := paths.IsAbs(glob) && (glob[0] != '/' || base != "/" && paths.Within(base, glob))
	switch {
	case wholePath:
		return fmt.Errorf("%q is a whole path: write it from the top of the working tree", glob)
	case strings.HasPrefix(glob, "!"):
		return fmt.Errorf("%q cannot be negated: name only what is precious", glob)
	case !doublestar.ValidatePattern(glob) || glob == "." || glob == "/" || strings.HasPrefix(glob+"/", "../"):
		return fmt.Errorf("%q is not a glob for paths inside a working tree", glob)
	}
	s.precious = append(s.precious, glob)
	return nil
}

func (s *settings) addAllow(value string) error {
	code := verdict.Code(value)
	waivable := slices.DeleteFunc(verdict.Codes(), func(c verdict.Code) bool { return !c.Waivable() })
	switch {
	case code.Waivable():
		s.allow = append(s.allow, value)
		return nil
	case slices.Contains(verdict.Codes(), code):
		return fmt.Errorf("%s cannot be allowed, since nobody knows what it hides; the codes that can are %s", code, joinCodes(waivable))
	}
	return fmt.Errorf("unknown code %q: the nearest valid one is %q, of %s", value, words.Nearest(value, waivable), joinCodes(waivable))
}

func joinCodes(codes []verdict.Code) string {
	names := make([]string, len(codes))
	for i, code := range codes {
		names[i] = string(code)
	}
	return strings.Join(names, ", ")
}

// plus returns the settings with the flags' added. Only a bare is replaced.
func (s settings) plus(flags settings) settings {
	return settings{
		allow: slices.Concat(s.allow, flags.allow), places: slices.Concat(s.places, flags.places),
		disposable: slices.Concat(s.disposable, flags.disposable), precious: slices.Concat(s.precious, flags.precious),
		rewrites: slices.Concat(flags.rewrites, s.rewrites), bare: cmp.Or(flags.bare, s.bare),
	}
}

// layout gives a place that lies inside the clone as a relative one, so that it holds in every working tree.
func (s settings) layout(clone string) forest.Layout {
	l := forest.Layout{Places: forest.DefaultPlaces()}
	for _, place := range s.places {
		if rel, ok := paths.Rel(clone, place); ok && clone != "" && rel != "." {
			place = rel
		}
		l.Places = append(l.Places, place)
	}
	for _, rewrite := range s.rewrites {
		from, to, _ := strings.Cut(rewrite, "=")
		l.Map = append(l.Map, forest.Rewrite{From: from, To: to})
	}
	return l
}
