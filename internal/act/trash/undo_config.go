package trash

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/journal"
	"github.com/converge-gate/converge-gate/internal/git"
	"github.com/converge-gate/converge-gate/internal/lazy"
)

// restoreConfig adds the settings that are missing, for the branches that are back. A failure is that of each of them.
func (e *Entry) restoreConfig(ctx context.Context, replays []*replay) {
	replays = slices.DeleteFunc(slices.Clone(replays), func(r *replay) bool { return r.err != nil || len(r.Config) == 0 })
	if len(replays) == 0 {
		return
	}
	all, err := e.Settings(ctx, git.ListBranchConfig)
	present := ByBranch(all)
	var sections []byte
	for _, r := range replays {
		sections = append(sections, r.missingSection(present[journal.Text(r.as)])...)
	}
	if err == nil && len(sections) > 0 {
		err = e.editConfig(func(old []byte) []byte { return append(withLastLineEnded(old), sections...) })
	}
	for _, r := range replays {
		r.err = err
	}
}

var (
	variableName = lazy.Regexp(`\.([A-Za-z][A-Za-z0-9-]*)$`)
	// configEscapes are all that git needs between double quotes.
	configEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
)

// missingSection spells the settings that the branch had and lacks. A key that has another value by now is left as it is.
func (r *replay) missingSection(present []journal.Setting) string {
	var wanted []journal.Setting
	for _, s := range r.Config {
		s.Key = journal.Text(section(journal.Text(r.as)) + variableName().FindString(string(s.Key)))
		wanted = append(wanted, s)
	}
	var lines strings.Builder
	for _, s := range wanted {
		variable, named := strings.CutPrefix(string(s.Key), section(journal.Text(r.as))+".")
		changed := slices.ContainsFunc(present, func(have journal.Setting) bool { return have.Key == s.Key && !slices.Contains(wanted, have) })
		if named && !changed && !slices.Contains(present, s) {
			lines.WriteString("\t" + variable + " = " + configValue(string(s.Value)) + "\n")
		}
	}
	if lines.Len() == 0 {
		return ""
	}
	return sectionHeader(r.as) + lines.String()
}

var plainValue = lazy.Regexp(`^[\w/.-]+$`)

func configValue(value string) string {
	if plainValue().MatchString(value) {
		return value
	}
	return `"` + configEscapes.Replace(value) + `"`
}

// withLastLineEnded also ends a last line that a backslash continues.
func withLastLineEnded(config []byte) []byte {
	if !bytes.HasSuffix(config, []byte("\n")) {
		config = append(config, '\n')
	}
	if bytes.HasSuffix(bytes.TrimRight(config, "\r\n"), []byte(`\`)) {
		config = append(config, '\n')
	}
	return config
}
