package proof

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/verdict"
)

// A Proof shows that deleting one site loses nothing. The zero Proof shows nothing.
type Proof struct {
	site      string
	statement verdict.Statement
}

// EverythingAsked proves a working tree. It returns the zero Proof unless all
// three witnesses are real and name the same site.
func EverythingAsked(clean witness.Clean, elsewhere witness.Elsewhere, unclaimed witness.Unclaimed) Proof {
	return prove(clean.Evidence(), elsewhere.Evidence(), unclaimed.Evidence())
}

// HoldsNothing proves a site with no files. Only a site that git knows needs the
// last three witnesses, since its registration may still reach work.
func HoldsNothing(empty witness.NoFiles, elsewhere witness.Elsewhere, unclaimed witness.Unclaimed, index witness.NothingStaged) Proof {
	if !empty.Registered() {
		return prove(empty.Evidence())
	}
	return prove(empty.Evidence(), index.Evidence(), elsewhere.Evidence(), unclaimed.Evidence())
}

func prove(all ...witness.Evidence) Proof {
	var s verdict.Statement
	var parts []string
	for _, t := range all {
		if t.Empty() || t.Site != all[0].Site {
			return Proof{}
		}
		parts = append(parts, t.Message)
		s.RestsOn = append(s.RestsOn, t.RestsOn...)
		s.SetAside = append(s.SetAside, t.SetAside...)
		s.Probes = append(s.Probes, t.Probes...)
	}
	s.Message = strings.Join(parts, "; ")
	slices.Sort(s.Probes)
	s.Probes = slices.Compact(s.Probes)
	return Proof{all[0].Site, s}
}

// Site returns the path of the site that is proved.
func (p Proof) Site() string { return p.site }

// Statement returns a copy of what the proof says.
func (p Proof) Statement() verdict.Statement {
	s := p.statement
	s.RestsOn, s.SetAside, s.Probes = slices.Clone(s.RestsOn), slices.Clone(s.SetAside), slices.Clone(s.Probes)
	return s
}

func (p Proof) valid() bool { return len(p.statement.Probes) > 0 }
