package waiver

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/rules/internal/globs"
	"github.com/converge-gate/converge-gate/verdict"
)

const (
	// handful is how many names are listed before a glob that sums them up is preferred.
	handful = 5
	// mostSuggested is how many values can still be pasted and read.
	mostSuggested = 20
	// deepest is the depth of the first directories that are tried in place of their files.
	deepest = 4
)

// suggest returns the narrowest values of --allow that together waive a finding,
// or none. Nothing in it matches one of the precious files but by that file's name.
func suggest(f finding.Finding, precious []string) []string {
	var scopes []string
	switch {
	case f.Code == verdict.Busy: // it passes by itself
	case subjectOf(f.Code) == files:
		scopes = fileScopes(f, precious)
	case subjectOf(f.Code) == refs:
		for _, item := range f.All {
			scopes = append(scopes, globs.Escape(refNames(f, item)[0]))
		}
	case sitePath(f) == ".":
		scopes = []string{"."}
	default:
		scopes = []string{anchored(globs.Escape(sitePath(f)))}
	}
	if len(scopes) > mostSuggested {
		return nil
	}
	var values []string
	for _, scope := range scopes {
		values = append(values, Waiver{Code: f.Code, Glob: scope}.Allow())
	}
	return values
}

// fileScopes tries ever wider globs until a handful will do: the names themselves,
// then each directory's extensions, then directories ever nearer the top, by extension and whole.
func fileScopes(f finding.Finding, precious []string) []string {
	ways := []func(string) string{exactly, byExtension}
	for depth := deepest; depth > 0; depth-- {
		ways = append(ways,
			func(file string) string { return byDirectory(file, depth, extensionOf(file)) },
			func(file string) string { return byDirectory(file, depth, "") })
	}
	var fewest []string
	for i, way := range ways {
		scopes := scopesBy(f, way)
		reachesPrecious := i > 0 && slices.ContainsFunc(precious, func(file string) bool { return dirt.Precious(wide(scopes), file) })
		if scopes == nil || reachesPrecious {
			continue
		}
		if fewest == nil || len(scopes) < len(fewest) {
			fewest = scopes
		}
		if len(fewest) <= handful {
			break
		}
	}
	return fewest
}

// scopesBy returns nil if there would be too many.
func scopesBy(f finding.Finding, way func(string) string) []string {
	// A glob is worth its width only where it stands for more than one name.
	names := map[string]string{}
	for _, item := range f.All {
		for one := range each(item) {
			file := filePath(f, one)
			if strings.HasSuffix(one.Name, "/") {
				file += "/"
			}
			scope := way(file)
			if one.Precious {
				scope = exactly(file)
			}
			if _, repeated := names[scope]; repeated {
				names[scope] = scope
			} else {
				names[scope] = exactly(file)
			}
			if len(names) > mostSuggested {
				return nil
			}
		}
	}
	return slices.Sorted(maps.Values(names))
}

func wide(scopes []string) []string {
	return slices.DeleteFunc(slices.Clone(scopes), func(scope string) bool { return !strings.Contains(scope, "*") })
}

// exactly takes a path that ends in a slash for all that is under it.
func exactly(file string) string {
	if strings.HasSuffix(file, "/") {
		return anchored(globs.Escape(file) + "**")
	}
	return anchored(globs.Escape(file))
}

func byExtension(file string) string {
	dir, _ := path.Split(file)
	if extension := extensionOf(file); extension != "" {
		return anchored(globs.Escape(dir) + "*" + globs.Escape(extension))
	}
	return exactly(file)
}

// extensionOf takes a name such as .env for one with no extension.
func extensionOf(file string) string {
	_, name := path.Split(file)
	return path.Ext(strings.TrimPrefix(name, "."))
}

// byDirectory gives all under the file's directory at some depth, or only the files with an
// extension. It leaves a file at the top to [byExtension], since the directory there is everything.
func byDirectory(file string, depth int, extension string) string {
	dirs := strings.Split(path.Dir(file), "/")
	if dirs[0] == "." {
		return byExtension(file)
	}
	under := exactly(strings.Join(dirs[:min(depth, len(dirs))], "/") + "/")
	if extension == "" {
		return under
	}
	return under + "/*" + globs.Escape(extension)
}

// anchored keeps a glob from matching a name at any depth, and from being taken for a drive.
func anchored(glob string) string {
	if !strings.Contains(glob, "/") || paths.IsAbs(glob) && glob[0] != '/' {
		return "/" + glob
	}
	return glob
}

// preciousFiles returns the precious files of each site.
func preciousFiles(findings []finding.Finding) map[string][]string {
	bySite := map[string][]string{}
	for _, f := range findings {
		for _, item := range f.All {
			if !item.Precious {
				continue
			}
			for one := range each(item) {
				bySite[f.Site] = append(bySite[f.Site], filePath(f, one))
			}
		}
	}
	return bySite
}
