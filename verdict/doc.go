// Package verdict has the parts of a report that say why a worktree must be kept, or why it is safe to delete.
//
// A worktree that must be kept has at least one [Reason], and a safe one has a [Statement].
// A program should go by a reason's [Code] and [Tag], and never by its wording:
//
//	for _, reason := range report.Reasons() {
//		if reason.Code == verdict.Unpushed && !reason.Waived {
//			fmt.Println("push this first:", reason.Site, reason.Message)
//		}
//	}
package verdict
