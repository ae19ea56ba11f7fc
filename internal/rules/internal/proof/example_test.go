package proof_test

import (
	"fmt"

	"github.com/converge-gate/converge-gate/internal/rules/internal/proof"
	"github.com/converge-gate/converge-gate/verdict"
)

// Having no reason is not enough: without a proof, a site stands.
func ExampleOf() {
	v := proof.Of(".worktrees/login", proof.Proof{})
	_, collectable := v.Proof()
	fmt.Println(collectable, v.Reasons()[0].Code)
	// Output: false not-asked
}

// A parent keeps the reasons of the sites nested in it.
func ExampleFold() {
	parent := proof.Stands(verdict.Reason{Site: ".", Code: verdict.Stash})
	child := proof.Stands(verdict.Reason{Site: ".worktrees/login", Code: verdict.Locked})
	for _, r := range proof.Fold(parent, child).Reasons() {
		fmt.Println(r.Site, r.Code, r.Code.Kind())
	}
	// Output:
	// . stash holds
	// .worktrees/login locked could-not-prove
}
