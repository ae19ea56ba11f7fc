// Package waiver decides which findings do not block. A waiver changes a site's outcome and never
// its verdict: with "--allow stash" the check passes, and the report still lists the stash entry as
// waived.
//
//  1. A [Waiver] is a code with an optional glob, such as "ignored:*.log". The code decides
//     whether the glob is matched against files, refs or the site's path (match.go).
//  2. A [Baseline] is what an earlier run found, as named by --since. It waives the commits and
//     files that have not changed since that run (baseline.go).
//  3. [Set.Apply] tests each item of a finding. If only some items are waived, the finding is
//     split in two, so that the blocking part names only what blocks (set.go).
//  4. A finding that still blocks gets a suggestion: the narrowest values of --allow that would
//     waive it (suggest.go).
package waiver
