package proof

// Fold combines a worktree's own verdict with those of the worktrees nested in it. The result is
// collectable only if all of them are. Reasons are copied unchanged and in order. For example, if a clean
// worktree contains one with an uncommitted file, the result stands, and its reason names the inner
// worktree.
func Fold(own Verdict, children ...Verdict) Verdict {
	reasons := own.Reasons()
	for _, child := range children {
		reasons = append(reasons, child.Reasons()...)
	}
	if len(reasons) > 0 {
		return Verdict{reasons: reasons}
	}
	return own
}
