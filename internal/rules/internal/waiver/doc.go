// Package waiver says which findings do not count. A waiver changes an outcome, never a verdict.
//
//  1. A [Waiver] is a code, and perhaps a glob. What the glob is matched against
//     depends on the code: files, refs, or the site's path (match.go).
//  2. A baseline is what an earlier run had. It is a waiver too, of exactly the
//     commits and files that are still as they were (baseline.go).
//  3. [Set.Apply] tests each item of a finding. If only some are waived, the finding
//     is split in two, so that the part which blocks names only what blocks (set.go).
//  4. What still blocks is given the narrowest waivers that would clear it (suggest.go).
package waiver
