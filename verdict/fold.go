package verdict

// Fold joins a site's own verdict with those of the sites nested in it. The
// result is collectable only if all of them are. Reasons are carried over
// unchanged and in order, so a kept parent names the child that keeps it.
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
