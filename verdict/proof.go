package verdict

import (
	"errors"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/witness"
)

// A Proof shows that deleting one site loses nothing. The zero Proof shows nothing.
type Proof struct {
	site      string
	statement Statement
}

// A Statement is what a proof says. It is plain data and proves nothing itself.
type Statement struct {
	Message string `json:"message"`
	// RestsOn names the refs and records that the proof takes on trust.
	RestsOn []string `json:"restsOn,omitempty"`
	// SetAside names what was found and judged disposable.
	SetAside []string `json:"setAside,omitempty"`
	// Probes are the transcript's seq numbers of the probes behind the proof.
	Probes []int `json:"probes"`
}

// EverythingAsked proves a working tree. It returns the zero Proof unless all
// three witnesses are real and name the same site.
func EverythingAsked(clean witness.Clean, elsewhere witness.Elsewhere, unclaimed witness.Unclaimed) Proof {
	return prove(clean.Testimony(), elsewhere.Testimony(), unclaimed.Testimony())
}

// HoldsNothing proves a site with no files. Only a site that git knows needs the
// last three witnesses, since its registration may still reach work.
func HoldsNothing(empty witness.NoBytes, elsewhere witness.Elsewhere, unclaimed witness.Unclaimed, index witness.NothingStaged) Proof {
	if !empty.Registered() {
		return prove(empty.Testimony())
	}
	return prove(empty.Testimony(), index.Testimony(), elsewhere.Testimony(), unclaimed.Testimony())
}

func prove(all ...witness.Testimony) Proof {
	var s Statement
	var parts []string
	for _, t := range all {
		if t.Void() || t.Site != all[0].Site {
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
func (p Proof) Statement() Statement {
	s := p.statement
	return Statement{s.Message, slices.Clone(s.RestsOn), slices.Clone(s.SetAside), slices.Clone(s.Probes)}
}

// UnmarshalJSON always fails: decode a [Statement] instead.
func (*Proof) UnmarshalJSON([]byte) error {
	return errors.New("a proof cannot be decoded: decode a verdict.Statement, or verify the transcript")
}

func (p Proof) valid() bool { return len(p.statement.Probes) > 0 }
