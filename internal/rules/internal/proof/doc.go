// Package proof has the types that say whether a worktree is safe to delete, and why.
//
// A [Verdict] is one of two things. It is "collectable" if deleting the worktree would lose nothing, and
// then it has a [Proof]. Otherwise it "stands", which means that the worktree must be kept, and then it
// has at least one [verdict.Reason]:
//
//	if proof, ok := v.Proof(); ok {
//		fmt.Println("safe:", proof.Statement().Message)
//	}
//	for _, r := range v.Reasons() {
//		fmt.Println("keep:", r.Site, r.Message)
//	}
//
// Only the four questions can make the witnesses in a proof. A zero Verdict or Proof never means safe:
// it gives a reason with the code [verdict.NotAsked].
package proof
