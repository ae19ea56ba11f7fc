package transcriptpage

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/parse"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A glossary has the ref names and the subject of each commit, taken from the transcript's own answers.
type glossary struct {
	names    map[string]*names
	subjects map[string]string
	// wholeIDs is for text, in which a reader searches for an id and has no raw answer to open.
	wholeIDs bool
}

// names are the refs that point at one commit.
type names struct {
	// local are this repository's own, and elsewhere those that stand for a remote or the bare repository.
	local, elsewhere []string
	count            int
}

func newGlossary(probes []transcripts.Probe, repo report.Repository) glossary {
	g := glossary{names: map[string]*names{}, subjects: map[string]string{}}
	naming := []probe.Op{probe.Refs, probe.Remote, probe.PushRemote, probe.Describe}
	room := 16 << 20
	seen := map[[2]string]bool{}
	for _, p := range probes {
		q := p.Question
		if !slices.Contains(naming, q.Op) || room <= 0 {
			continue
		}
		text := head(p.Answer.Stdout, room)
		room -= sizeOf(text, room)
		if seen[[2]string{q.GitDir, text}] {
			continue
		}
		seen[[2]string{q.GitDir, text}] = true
		// Each parser returns what came before a fault, and that is good enough for a name.
		switch {
		case q.Op == probe.Describe:
			described, _ := parse.Descriptions(text)
			for _, d := range described {
				g.subjects[d.ID] = clipName(d.Subject)
			}
		case q.Op == probe.Remote, q.Op == probe.PushRemote:
			refs, _ := parse.RemoteRefs(text)
			g.add(refs, " on the remote")
		case repo.Bare != nil && q.GitDir == repo.Bare.Path:
			refs, _ := parse.Refs(text)
			g.add(refs, " in the bare repository")
		default:
			refs, _ := parse.Refs(text)
			g.add(refs, "")
		}
	}
	return g
}

// mostNames is how many names of each kind stand beside an id.
const mostNames = 2

// add notes refs that lie in the given place, which is empty for the repository itself.
func (g glossary) add(refs []parse.Ref, place string) {
	for _, ref := range refs {
		if ref.Target != "" {
			continue
		}
		n := g.names[ref.ID]
		if n == nil {
			n = &names{}
			g.names[ref.ID] = n
		}
		list := &n.local
		if place != "" || strings.HasPrefix(ref.Name, "refs/remotes/") {
			list = &n.elsewhere
		}
		name := clipName(shortRef(ref.Name)) + place
		if slices.Contains(*list, name) {
			continue
		}
		n.count++
		if len(*list) < mostNames {
			*list = append(*list, name)
		}
	}
}

func shortRef(name string) string {
	for prefix, word := range map[string]string{"refs/heads/": "", "refs/remotes/": "", "refs/tags/": "tag "} {
		if rest, found := strings.CutPrefix(name, prefix); found {
			return word + rest
		}
	}
	return name
}

// clipName shortens a name or a subject, since it is repeated beside many lines.
func clipName(s string) string { return clipTo(s, 120) }

func clipTo(s string, longest int) string {
	if len(s) <= longest {
		return s
	}
	return strings.ToValidUTF8(s[:longest], "") + "…"
}

// isElsewhere reports whether a remote's or the bare repository's ref points at the commit.
func (g glossary) isElsewhere(id string) bool {
	return g.names[id] != nil && len(g.names[id].elsewhere) > 0
}

// name returns the best name of a commit, or else its short id.
func (g glossary) name(id string, preferElsewhere bool) string {
	n := g.names[id]
	switch {
	case n == nil:
		return words.Short(id)
	case len(n.local) == 0, preferElsewhere && len(n.elsewhere) > 0:
		return n.elsewhere[0]
	}
	return n.local[0]
}

// spell writes a line out, with its id's names and subject.
func (g glossary) spell(l line) string {
	text := l.before
	if g.wholeIDs {
		text += l.id
	} else {
		text += words.Short(l.id)
	}
	if n := g.names[l.id]; n != nil && l.id != "" && !l.isName {
		shown := slices.Concat(n.elsewhere, n.local)
		if n.count > len(shown) {
			shown = append(shown, "…")
		}
		text += " (" + strings.Join(shown, ", ") + ")"
	}
	if subject := g.subjects[l.id]; subject != "" {
		text += ` "` + subject + `"`
	}
	return strings.TrimRight(text+" "+l.after, " ")
}

func (g glossary) spellAll(lines []line) []string {
	var all []string
	for _, l := range lines {
		all = append(all, g.spell(l))
	}
	return all
}
