// Package reporttext arranges a report for reading, and prints it. It decides no outcome.
//
// Every output for people is made in the same steps:
//
//  1. [NewView] sorts the report's reasons into at risk, unproved and waived, draws
//     the forest of sites, and words the headline.
//  2. [NewFinding] decides what is shown of one reason: its words, its list and its hint.
//  3. One renderer for each medium lays that finding out: [Page.Finding] for a terminal,
//     [Finding.Markdown], [Finding.Plain] for an annotation, and the part "finding"
//     of package show for HTML.
//  4. The command puts the findings on its page. This package has the pages of check,
//     removable and explain. The packages show, job and search have the others.
//
// A view goes by codes and counts, never by wording. It needs only what is in the
// report's JSON. [NewWholeView] adds the lists that a report cuts short.
package reporttext
