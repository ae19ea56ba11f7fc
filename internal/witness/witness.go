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

// Evidence is the content of a witness: a claim, and the sequence numbers of the probes that show
// it.
type Evidence struct {
	Claim
	Probes []int
}

// Empty reports whether the evidence cites no probe, and so proves nothing.
func (t Evidence) Empty() bool { return len(t.Probes) == 0 }

// evidenceFor returns empty evidence unless the claim names a site and every probe was answered and
// recorded.
func evidenceFor(c Claim, answers []probe.Answer) Evidence {
	if c.Site == "" {
		return Evidence{}
	}
	var probes []int
	for _, a := range answers {
		if a.State != probe.Answered || a.Seq <= 0 {
			return Evidence{}
		}
		probes = append(probes, a.Seq)
	}
	slices.Sort(probes)
	return Evidence{c, slices.Compact(probes)}
}

// Clean says that a working tree has no file that would be lost with it.
type Clean struct{ clean Evidence }

// NewClean makes a Clean from the answers that show the claim.
func NewClean(c Claim, from ...probe.Answer) Clean { return Clean{evidenceFor(c, from)} }

// Evidence returns what was shown.
func (w Clean) Evidence() Evidence { return w.clean }

// Elsewhere says that all of a site's commits exist elsewhere.
type Elsewhere struct{ elsewhere Evidence }

// NewElsewhere makes an Elsewhere from the answers that show the claim.
func NewElsewhere(c Claim, from ...probe.Answer) Elsewhere { return Elsewhere{evidenceFor(c, from)} }

// Evidence returns what was shown.
func (w Elsewhere) Evidence() Evidence { return w.elsewhere }

// Unclaimed says that nobody else is using a site.
type Unclaimed struct{ unclaimed Evidence }

// NewUnclaimed makes an Unclaimed from the answers that show the claim.
func NewUnclaimed(c Claim, from ...probe.Answer) Unclaimed { return Unclaimed{evidenceFor(c, from)} }

// Evidence returns what was shown.
func (w Unclaimed) Evidence() Evidence { return w.unclaimed }

// NothingStaged says that the index of a site with no working tree equals its HEAD.
type NothingStaged struct{ nothingStaged Evidence }

// NewNothingStaged makes a NothingStaged from the answers that show the claim.
func NewNothingStaged(c Claim, from ...probe.Answer) NothingStaged {
	return NothingStaged{evidenceFor(c, from)}
}

// Evidence returns what was shown.
func (w NothingStaged) Evidence() Evidence { return w.nothingStaged }

// NoFiles says that a site has no files of its own. Examples are an empty directory, a bare
// repository, and a worktree whose directory was deleted.
type NoFiles struct {
	noFiles      Evidence
	unregistered bool
}

// NewNoFiles makes a NoFiles from the answers that show the claim. registered says whether git
// knows the site.
func NewNoFiles(c Claim, registered bool, from ...probe.Answer) NoFiles {
	return NoFiles{evidenceFor(c, from), !registered}
}

// Evidence returns what was shown.
func (w NoFiles) Evidence() Evidence { return w.noFiles }

// Registered reports whether git knows the site. Such a site has an index and a HEAD, so its proof
// also needs [NothingStaged], [Elsewhere] and [Unclaimed].
func (w NoFiles) Registered() bool { return !w.unregistered }
