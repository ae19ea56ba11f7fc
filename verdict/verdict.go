package verdict

import "slices"

// A Verdict is collectable or stands. The zero Verdict stands.
type Verdict struct {
	proof   Proof
	reasons []Reason
}

// Collectable returns the verdict that a proof gives. The zero Proof stands.
func Collectable(p Proof) Verdict { return Verdict{proof: p} }

// Stands returns a verdict that stands for these reasons.
func Stands(reasons ...Reason) Verdict { return Verdict{reasons: slices.Clone(reasons)} }

// Of returns the verdict on one site. Any reason outweighs the proof, and a site
// with neither stands as [NotAsked].
func Of(site string, p Proof, reasons ...Reason) Verdict {
	switch {
	case len(reasons) > 0:
		return Stands(reasons...)
	case !p.valid() || p.site != site:
		return Stands(notAsked(site))
	}
	return Collectable(p)
}

// Proof returns the proof, and whether the verdict is collectable.
func (v Verdict) Proof() (Proof, bool) { return v.proof, v.proof.valid() }

// Reasons returns why the verdict stands. It is empty only if it is collectable.
func (v Verdict) Reasons() []Reason {
	switch {
	case v.proof.valid():
		return nil
	case len(v.reasons) == 0:
		return []Reason{notAsked("")}
	}
	return slices.Clone(v.reasons)
}
