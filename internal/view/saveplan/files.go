package saveplan

import (
	"path"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/act/save"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/internal/words"
)

// mostNamed is how many names a list has before it counts the rest. The JSON has them all.
const mostNamed = 12

// newFiles names every file, but sums up a directory's ordinary source files if there are many, as in "14 source files in src/".
// The other files come first, since they are the ones to look at.
func newFiles(files []save.NewFile) []string {
	const mostPerDirectory = 3
	var names, dirs []string
	source := map[string][]string{}
	for _, file := range files {
		dir := path.Dir(file.Path)
		if !file.Source || strings.HasPrefix(file.Path, `"`) { // a quoted name cannot be cut at its slashes
			names = append(names, file.Path)
			continue
		}
		if source[dir] == nil {
			dirs = append(dirs, dir)
		}
		source[dir] = append(source[dir], file.Path)
	}
	for _, dir := range dirs {
		if len(files) > mostNamed && len(source[dir]) > mostPerDirectory {
			names = append(names, words.Count(len(source[dir]), "source file")+" in "+dir+"/")
		} else {
			names = append(names, source[dir]...)
		}
	}
	return names
}

// some lists a few names, which are printable already.
func some(names []string) string {
	if len(names) > mostNamed {
		return strings.Join(names[:mostNamed], ", ") + " and " + strconv.Itoa(len(names)-mostNamed) + " more"
	}
	return strings.Join(names, ", ")
}

// stays lists what stays in each repository, from the one at first on, and reports whether it listed anything.
func stays(p *reporttext.Page, r save.Result, first func(*save.Repository) int) (listed bool) {
	for _, repo := range r.Repositories {
		rest := repo.Stays[first(repo):]
		if len(rest) > 0 {
			p.Heading("Stays here" + from(r, repo))
			listed = true
		}
		for _, s := range rest {
			if s.Lead == "" {
				p.Wrap(reporttext.Span{Text: "  "}, "      ", s.Describe()+": "+s.Message)
				if s.Command != "" {
					p.Line("      " + s.Command)
				}
				continue
			}
			p.Wrap(reporttext.Span{Text: "  "}, "      ", s.Describe()+": "+s.Lead)
			heldFiles(p, s.HeldBack)
		}
	}
	return listed
}

// heldFiles gives each cause one line, and under it the way to let such a file go.
func heldFiles(p *reporttext.Page, files []save.HeldFile) {
	var firsts []save.HeldFile
	names := map[string][]string{}
	for _, file := range files {
		if names[file.Why] == nil {
			firsts = append(firsts, file)
		}
		names[file.Why] = append(names[file.Why], file.Path)
	}
	for _, file := range firsts {
		item(p, "", some(names[file.Why])+" ("+file.Why+")")
		lead := "      to push it: "
		if len(names[file.Why]) > 1 {
			lead = "      to push one: "
		}
		if file.LetGo != "" {
			p.Spans(reporttext.Span{Text: lead + file.LetGo, Colour: reporttext.Faint})
		}
	}
}

// notCovered lists what save never takes, so that nobody mistakes a checkpoint for a backup of the directory.
func notCovered(p *reporttext.Page, r save.Result) {
	for _, repo := range r.Repositories {
		if len(repo.NotCovered) > 0 {
			p.Heading("Not covered" + from(r, repo))
		}
		for _, u := range repo.NotCovered {
			p.Wrap(reporttext.Span{Text: "  "}, "      ", u.Describe()+": "+u.What+" ("+some(u.Paths)+")")
		}
	}
}

func rescueHint(p *reporttext.Page, needed bool) {
	if needed {
		p.Line("")
		p.Paragraph("", "To keep work without publishing it, run converge-gate rescue.")
	}
}
