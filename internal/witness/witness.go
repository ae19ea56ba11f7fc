// Package witness holds the findings from which a proof is made.
//
// Only the four rule packages mint witnesses, and only from answers. Each kind
// keeps its testimony in a field of its own name, so that no conversion turns
// one kind into another.
package witness

import (
	"slices"

	"github.com/converge-gate/converge-gate/probe"
)

// A Claim is what a rule says it has shown about a site.
type Claim struct {
	Site     string
	Message  string
	RestsOn  []string
	SetAside []string
}

// Testimony is a claim with the probes behind it. Without probes it is void.
type Testimony struct {
	Claim
	Probes []int
}

// Void reports whether the testimony proves nothing.
func (t Testimony) Void() bool { return len(t.Probes) == 0 }

func testify(c Claim, answers []probe.Answer) Testimony {
	if c.Site == "" {
		return Testimony{}
	}
	var probes []int
	for _, a := range answers {
		if a.State != probe.Answered || a.Seq <= 0 {
			return Testimony{}
		}
		probes = append(probes, a.Seq)
	}
	slices.Sort(probes)
	return Testimony{c, slices.Compact(probes)}
}

// Clean says that a working tree holds nothing found nowhere else.
type Clean struct{ clean Testimony }

// NewClean mints a Clean.
func NewClean(c Claim, from ...probe.Answer) Clean { return Clean{testify(c, from)} }

// Testimony returns what was shown.
func (w Clean) Testimony() Testimony { return w.clean }

// Elsewhere says that all of a site's commits exist elsewhere.
type Elsewhere struct{ elsewhere Testimony }

// NewElsewhere mints an Elsewhere.
func NewElsewhere(c Claim, from ...probe.Answer) Elsewhere { return Elsewhere{testify(c, from)} }

// Testimony returns what was shown.
func (w Elsewhere) Testimony() Testimony { return w.elsewhere }

// Unclaimed says that nobody else is using a site.
type Unclaimed struct{ unclaimed Testimony }

// NewUnclaimed mints an Unclaimed.
func NewUnclaimed(c Claim, from ...probe.Answer) Unclaimed { return Unclaimed{testify(c, from)} }

// Testimony returns what was shown.
func (w Unclaimed) Testimony() Testimony { return w.unclaimed }

// NothingStaged says that the index of a site with no working tree equals its HEAD.
type NothingStaged struct{ nothingStaged Testimony }

// NewNothingStaged mints a NothingStaged.
func NewNothingStaged(c Claim, from ...probe.Answer) NothingStaged {
	return NothingStaged{testify(c, from)}
}

// Testimony returns what was shown.
func (w NothingStaged) Testimony() Testimony { return w.nothingStaged }

// NoBytes says that a site has no files of its own.
type NoBytes struct {
	noBytes      Testimony
	unregistered bool
}

// NewNoBytes mints a NoBytes for a site that git may or may not know.
func NewNoBytes(c Claim, registered bool, from ...probe.Answer) NoBytes {
	return NoBytes{testify(c, from), !registered}
}

// Testimony returns what was shown.
func (w NoBytes) Testimony() Testimony { return w.noBytes }

// Registered reports whether git knows the site, so that it has more to prove.
func (w NoBytes) Registered() bool { return !w.unregistered }
