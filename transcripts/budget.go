package transcripts

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

// A reviewer opens transcripts from anyone, and a small file can stand for a great deal:
// by compression, by using a blob again, or by JSON that decodes to much more than it is.
// So reading keeps a budget:
//
//  1. Everything that is decoded has a cost, which is roughly the bytes of memory that
//     replaying and showing it will take. It is charged before the memory is spent.
//  2. A file may cost a fixed amount, and more for each of its own bytes.
//  3. Whatever its size, it may not pass the fixed limits below.
//
// The writer keeps the same budget. Where a real reading compresses so well that it would
// pass its allowance, the writer adds spaces to the line until the file is large enough.
const (
	maxLine = 64 << 20
	// maxUnpacked is for the decoded records, with each blob counted once.
	maxUnpacked = 512 << 20
	// maxServed counts a blob each time it is used, since a replay parses it each time.
	maxServed = 4 << 30

	baseAllowance    = 96 << 20
	allowancePerByte = 512
)

// The costs.
const (
	// Two bytes of JSON can stand for a whole reason or holding, and one for an element of a list.
	jsonByteCost, jsonObjectCost, jsonElementCost = 16, 4096, 32
	// A blob is unpacked once, and parsed or printed at each use.
	unpackedByteCost, servedByteCost = 4, 2
	// A control character is printed as an escape.
	controlCost = 32
	// The views print a line for each command, with its words quoted for a shell.
	commandCost, wordCost = 600, 64
	// A view spells each of the escaped characters with several, and a quote in a command twice over.
	escapeCost = 80
	// The rules make a value of each record of an answer, and visit each directory of a path.
	recordCost, componentCost = 600, 32
	// For a directory entry that may be a worktree, the rules start a task, with its own stack.
	taskCost = 8 << 10
	// The cost of a path that is deeper than this grows with the square of its depth.
	deepPath = 64
)

// escaped are the characters that JSON may hold as they are, and a page, a table or a shell may not.
const escaped = "'<>&+|`\x7f"

// A budget adds up what reading a transcript costs.
type budget struct {
	unpacked, served, cost int64
	// size is how large the file is known to be. Unless it is zipped, that is at least what has been read.
	size, read int64
	zipped     bool
	// shapes remembers the shape of each blob, so that one which is used again is not scanned again.
	shapes map[string]shape
}

// chargeLine is for a record's JSON before it is decoded.
func (b *budget) chargeLine(line []byte) {
	b.read += int64(len(line)) + 1
	b.chargeJSON(line, jsonByteCost, jsonObjectCost)
}

// chargeHoldings is for the JSON of the packed holdings. Each costs less than a reason does, and they compress well.
func (b *budget) chargeHoldings(data []byte) { b.chargeJSON(data, jsonByteCost/2, jsonObjectCost/3) }

func (b *budget) chargeJSON(data []byte, perByte, perObject int64) {
	objects, commas := int64(bytes.Count(data, []byte{'{'})), int64(bytes.Count(data, []byte{','}))
	b.unpacked += int64(len(data)) + 192*objects + 16*commas
	b.cost += perByte*int64(len(data)) + perObject*objects + jsonElementCost*commas
	for _, c := range []byte(escaped) {
		b.cost += escapeCost * int64(bytes.Count(data, []byte{c}))
	}
	// The gate writes only UTF-8. Any other byte grows once when it is decoded, and again when it is shown.
	if !utf8.Valid(data) {
		b.cost += escapeCost * int64(len(data))
	}
}

// chargeBlob is for one use of a blob.
func (b *budget) chargeBlob(size int, first bool) {
	b.served += int64(size)
	b.cost += servedByteCost * int64(size)
	if first {
		b.unpacked += int64(size)
		b.cost += unpackedByteCost * int64(size)
	}
}

// chargeRun is for the options, whose paths a replay takes apart before it asks anything.
func (b *budget) chargeRun(r Run) {
	for _, values := range r.Options {
		for _, value := range values {
			b.cost += scan(string(value)).depthCost
		}
	}
}

// chargeProbe is for what the rules and the views make of a question and its answer.
func (b *budget) chargeProbe(p Probe) {
	q, a := p.Question, p.Answer
	answer, diagnostics := b.shapeOf(a.Stdout), b.shapeOf(a.Stderr)
	// The rules join each name in an answer to the directory that was asked about.
	perRecord := recordCost + 2*int64(max(len(q.Path), len(q.Site), len(q.GitDir)))
	switch q.Op {
	case probe.Index, probe.Files, probe.Kinds:
		// Every worktree has the same index, and a kind is one letter. The rules keep little of either.
		perRecord /= 4
	case probe.Entries:
		perRecord += taskCost
	case probe.Status:
		// A directory in a status costs as much as a second record.
		b.cost += recordCost * int64(strings.Count(a.Stdout, "/\x00"))
	}
	b.cost += perRecord*(answer.records+diagnostics.records) + answer.depthCost + b.shapeOf(q.Path).depthCost
	b.cost += controlCost * (answer.controls + diagnostics.controls + b.shapeOf(q.Input).controls)
	b.cost += wordCost * int64(len(q.Args.Items())+len(a.Argv))
	for _, argv := range a.Then {
		b.cost += commandCost + wordCost*int64(len(argv))
	}
}

// chargeSite is for a verdict, whose path the views repeat with each of its reasons.
func (b *budget) chargeSite(s report.Site) {
	reasons := len(s.Reasons)
	for _, answer := range s.Answers {
		reasons += 1 + len(answer.Reasons)
	}
	b.cost += jsonByteCost * int64(len(s.Path)) * int64(reasons)
}

// A shape counts what makes a text cost more than its length: its records, its control characters and its deep paths.
type shape struct{ records, controls, depthCost int64 }

func (b *budget) shapeOf(text string) shape {
	if len(text) < blobFrom {
		return scan(text)
	}
	if b.shapes == nil {
		b.shapes = map[string]shape{}
	}
	s, known := b.shapes[text]
	if !known {
		s = scan(text)
		b.shapes[text] = s
	}
	return s
}

func scan(text string) shape {
	var s shape
	// Where records end in NULs, a path may contain line ends, so only a NUL ends it.
	separator := byte('\n')
	if strings.IndexByte(text, 0) >= 0 {
		separator = 0
	}
	var slashes, start int64
	endRecord := func(end int64) {
		s.depthCost += componentCost*slashes + max(0, slashes-deepPath)*(end-start)
		slashes = 0
		start = end
	}
	for i := range len(text) {
		switch c := text[i]; {
		case c == '/':
			slashes++
		case c < ' ':
			s.controls++
			if c == separator || c == '\n' {
				s.records++
			}
			if c == separator {
				endRecord(int64(i))
			}
		}
	}
	endRecord(int64(len(text)))
	return s
}

// knownSize is the size in proportion to which the file may cost.
func (b *budget) knownSize() int64 {
	if b.zipped {
		return b.size
	}
	return max(b.size, b.read)
}

// shortfall is how many more bytes the file needs for what it has cost.
func (b *budget) shortfall() int64 {
	excess := b.cost - baseAllowance - allowancePerByte*b.knownSize()
	if excess <= 0 {
		return 0
	}
	// Each byte that is added has its own cost too.
	return excess/(allowancePerByte-jsonByteCost) + 1
}

func (b *budget) checkFixedLimits() error {
	switch {
	case b.unpacked > maxUnpacked:
		return fmt.Errorf("the transcript unpacks to more than the limit of %d MiB", maxUnpacked>>20)
	case b.served > maxServed:
		return fmt.Errorf("the transcript's answers add up to more than the limit of %d GiB", maxServed>>30)
	}
	return nil
}

func (b *budget) check() error {
	switch err := b.checkFixedLimits(); {
	case err != nil, b.shortfall() == 0:
		return err
	case b.zipped:
		return fmt.Errorf("the transcript holds more than the limit for a zip of %d KiB: if you trust it, unpack it first", b.knownSize()>>10)
	}
	return fmt.Errorf("the transcript holds more than the limit for a file of %d KiB", b.knownSize()>>10)
}
