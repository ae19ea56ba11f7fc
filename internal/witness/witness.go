// Package witness defines the values from which a proof is made.
//
// A witness says that one question about a site had a good answer, such as "this working tree is
// clean", and lists the probes that showed it. A worktree is safe to remove only with three of
// them: [Clean], [Elsewhere] and [Unclaimed]. The zero value of a witness proves nothing, so a
// question that was skipped or that failed can never lead to "safe".
//
// Only the packages forest, dirt, reach and claim make witnesses. Each type names its field
// differently, so that Go does not allow converting one type of witness into another.
package witness

import (
	"slices"

	"github.com/converge-gate/converge-gate/probe"
)

// A Claim is what a rule says it has shown about a site.
type Claim struct {
	// Site is the site's name in the report.
	Site string
	// Message says what was shown, as in "nothing is staged".
	Message string
	// RestsOn names the copies that the claim relies on, such as a branch on a remote.
	RestsOn []string
	// SetAside names what was found and judged to contain no work, such as "node_modules".
	SetAside []string
}

// Testimony is the content of a witness: a claim, and the sequence numbers of the probes that show
// it.
type Testimony struct {
	Claim
	Probes []int
}

// Void reports whether the testimony cites no probe, and so proves nothing.
func (t Testimony) Void() bool { return len(t.Probes) == 0 }

// testify returns void testimony unless the claim names a site and every probe was answered and
// recorded.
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

// Clean says that a working tree has no file that would be lost with it.
type Clean struct{ clean Testimony }

// NewClean makes a Clean from the answers that show the claim.
func NewClean(c Claim, from ...probe.Answer) Clean { return Clean{testify(c, from)} }

// Testimony returns what was shown.
func (w Clean) Testimony() Testimony { return w.clean }

// Elsewhere says that all of a site's commits exist elsewhere.
type Elsewhere struct{ elsewhere Testimony }

// NewElsewhere makes an Elsewhere from the answers that show the claim.
func NewElsewhere(c Claim, from ...probe.Answer) Elsewhere { return Elsewhere{testify(c, from)} }

// Testimony returns what was shown.
func (w Elsewhere) Testimony() Testimony { return w.elsewhere }

// Unclaimed says that nobody else is using a site.
type Unclaimed struct{ unclaimed Testimony }

// NewUnclaimed makes an Unclaimed from the answers that show the claim.
func NewUnclaimed(c Claim, from ...probe.Answer) Unclaimed { return Unclaimed{testify(c, from)} }

// Testimony returns what was shown.
func (w Unclaimed) Testimony() Testimony { return w.unclaimed }

// NothingStaged says that the index of a site with no working tree equals its HEAD.
type NothingStaged struct{ nothingStaged Testimony }

// NewNothingStaged makes a NothingStaged from the answers that show the claim.
func NewNothingStaged(c Claim, from ...probe.Answer) NothingStaged {
	return NothingStaged{testify(c, from)}
}

// Testimony returns what was shown.
func (w NothingStaged) Testimony() Testimony { return w.nothingStaged }

// NoBytes says that a site has no files of its own. Examples are an empty directory, a bare
// repository, and a worktree whose directory was deleted.
type NoBytes struct {
	noBytes      Testimony
	unregistered bool
}

// NewNoBytes makes a NoBytes from the answers that show the claim. registered says whether git
// knows the site.
func NewNoBytes(c Claim, registered bool, from ...probe.Answer) NoBytes {
	return NoBytes{testify(c, from), !registered}
}

// Testimony returns what was shown.
func (w NoBytes) Testimony() Testimony { return w.noBytes }

// Registered reports whether git knows the site. Such a site has an index and a HEAD, so its proof
// also needs [NothingStaged], [Elsewhere] and [Unclaimed].
func (w NoBytes) Registered() bool { return !w.unregistered }
