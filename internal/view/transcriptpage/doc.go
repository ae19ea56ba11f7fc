// Package transcriptpage lays a transcript out for a reviewer, as text, Markdown, JSON, JUnit
// or one self-contained HTML page.
//
// Each format takes the same steps:
//
//  1. The caller replays the transcript, and makes a [Run] of the result (run.go). What
//     is shown as the report is what the replay derived, and the status comes first (trust.go).
//  2. Lay out the report, from the view and the findings of package render.
//  3. Turn each probe into a step (step.go), with a sentence for what it asks (asks.go),
//     its answer decoded (decode_git.go, decode_files.go) and names beside ids (names.go).
//  4. Pick from each cited answer the lines that bear on the finding (bearing.go).
//
// An [Overview] does the same for several runs, and keeps only their cited probes. The HTML
// is built from assets/parts.html, which the dashboard uses too, through a [Layout].
//
// A transcript is untrusted input. Whatever it holds stays text in every format, and in
// all but JSON its answers share a fixed room (room.go).
package transcriptpage
