package transcriptpage

import "github.com/converge-gate/converge-gate/probe"

// These questions were asked only by earlier rules. Their transcripts still show each one, decoded.
const (
	landingsOp probe.Op = "landings"
	sameOp     probe.Op = "same"
	carriesOp  probe.Op = "carries"
)

// retiredAsks is [asks] for those questions.
var retiredAsks = map[probe.Op]string{
	landingsOp: "Which commits on the target changed these files, and to what?",
	sameOp:     "Are these files exact copies of those in the other working tree?",
	carriesOp:  "Does a later version of a file already have a change? Each letter answers for one: y yes, n no, ? binary or too large.",
}
