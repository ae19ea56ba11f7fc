// Package verdict holds proofs, reasons, and the fold that joins them.
//
// A [Verdict] has two arms. A collectable one carries a [Proof]; one that
// stands carries at least one [Reason]:
//
//	if proof, ok := v.Proof(); ok {
//		fmt.Println("safe:", proof.Statement().Message)
//	}
//	for _, r := range v.Reasons() {
//		fmt.Println("keep:", r.Site, r.Message)
//	}
//
// Only the gate's own rules can mint what a proof is made of. Every zero value
// stands, with the code [NotAsked].
package verdict
