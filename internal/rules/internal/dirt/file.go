package dirt

import (
	"path"
	"slices"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/rules/catalog"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
	"github.com/converge-gate/converge-gate/internal/rules/internal/inquiry"
	"github.com/converge-gate/converge-gate/probe"
)

// judgeLoose accounts for the files that status lists by themselves.
func (s *sweep) judgeLoose(t *inquiry.Task, files []string) {
	var kindMatters []string
	for _, rel := range files {
		// Nearly every new file is uncommitted whatever it is, and looking at each would take as long as status did.
		if s.entries[rel] == untracked && rel != sessionMarker && !s.namedDisposable(rel) && !s.isPlace(path.Dir(rel)) {
			s.found.uncommitted.add(finding.Item{Name: rel, State: finding.New}, s.Status.Answer)
		} else {
			kindMatters = append(kindMatters, rel)
		}
	}
	kinds := s.Lookup(t, probe.Kinds, s.site.Path, kindMatters...)
	for i, r := range kinds.Value {
		// Whatever status listed stays reported, even if it has gone or changed since.
		if r.Kind != listing.Link {
			r.Kind = listing.File
		}
		s.judgeFile(kindMatters[i], r.Kind, surroundings{}, kinds.Answer)
	}
}

// sessionMarker is the file by which one tool marks the worktrees that it made.
const sessionMarker = ".qwen-session"

// judgeFile accounts for one file or symlink.
func (s *sweep) judgeFile(rel string, kind listing.Kind, around surroundings, from probe.Answer) {
	c, entry := s.classOf(rel)
	precious := s.isPrecious(rel)
	irreplaceable := s.irreplaceable(rel, kind, around)
	switch {
	case s.index.placeholders[rel]:
	case kind == listing.Link && s.isPlace(path.Dir(rel)):
		s.stray(rel)
	case c == unlisted && !s.Status.OK: // the refusal is the reason
	case c == ignored && precious:
		s.found.precious.add(finding.Item{Name: rel, State: finding.Ignored, Precious: true}, s.Status.Answer, from)
		s.Inventory.Leftovers = append(s.Inventory.Leftovers, rel)
	case !precious && (kind == listing.File && rel == sessionMarker || kind == listing.Link && s.namedDisposable(rel)):
		s.addLitter(rel, kind)
		s.skip(rel)
	case c != ignored && around.lump != nil && !precious && irreplaceable == "":
		around.lump.add(rel, from)
	case c != ignored:
		s.found.uncommitted.add(finding.Item{Name: rel, State: finding.New}, s.Status.Answer, from)
	case irreplaceable != "":
		s.doubtful = append(s.doubtful, doubtful{path: rel, entry: rel, irreplaceable: irreplaceable, from: s.cite(from)})
	case around.output != nil:
		return
	default:
		s.judgeIgnored(doubtful{path: rel, entry: entry, from: s.cite(from)}, kind)
	}
	around.output.keep(rel)
}

func (l *lump) add(rel string, from probe.Answer) {
	l.files = append(l.files, rel)
	if last := len(l.from) - 1; last < 0 || l.from[last].Seq != from.Seq {
		l.from = append(l.from, from)
	}
}

// irreplaceable says what a file is, if it is on the built-in list and somebody's own.
func (s *sweep) irreplaceable(rel string, kind listing.Kind, around surroundings) catalog.Kind {
	byTheBuild := around.output != nil && around.output.row != nil && around.output.row.Writes(rel)
	if kind != listing.File || around.dependencies || byTheBuild {
		return ""
	}
	return catalog.Irreplaceable(rel)
}

// judgeIgnored is for an ordinary ignored file outside any output.
func (s *sweep) judgeIgnored(file doubtful, kind listing.Kind) {
	by := s.fileCalledDisposable(file.path)
	switch {
	case kind == listing.Link, slices.Contains(litter, path.Base(file.path)), by == byFlag:
		s.addLitter(file.path, kind)
	case by == byConfig:
		s.setAside(file.path)
		s.Inventory.Spares = append(s.Inventory.Spares, file.path)
	default:
		s.doubtful = append(s.doubtful, file)
	}
}

// addLitter sets a file aside. A symlink holds no work either, but somebody made it, and nothing would make it again.
func (s *sweep) addLitter(rel string, kind listing.Kind) {
	s.setAside(rel)
	if kind == listing.Link {
		s.Inventory.Spares = append(s.Inventory.Spares, rel)
	} else {
		s.Inventory.Litter = append(s.Inventory.Litter, rel)
	}
}
