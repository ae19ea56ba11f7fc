package transcriptpage

import (
	_ "embed" // the pages
	"io"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/transcripts"
)

var (
	//go:embed assets/transcript.html
	transcriptSource string
	//go:embed assets/overview.html
	overviewSource string

	transcriptPage = NewLayout[transcriptData](transcriptSource)
	overviewPage   = NewLayout[overviewData](overviewSource)
)

// The probes share what a browser opens with ease. A raw answer is not laid out until
// it is opened, so it can be far longer than a decoded one.
const (
	decodedRoom, decodedTotal = 16 << 10, 4 << 20
	rawTotal                  = 8 << 20
)

type transcriptData struct {
	View reporttext.View
	Run  transcripts.Run
	Job  job
	Act  *act
	// Command is the one that the person ran.
	Command string
	Trust   Trust
	Facts   []fact
	Forest  Forest
	Total   tally
	Sites   []tally
	// Choices are the sites to filter by.
	Choices []siteChoice
	Wall    time.Duration
	Steps   []pageStep
}

// A pageStep is what the part "probe" takes.
type pageStep struct {
	step
	// Prefix starts every id, where a page has several runs.
	Prefix string
	// Left and Width are its place on the timeline, in percent of the run.
	Left, Width float64
	Cited       bool
	// RawInput, RawAnswer and RawErrors are as recorded, and Missing is how much of them is left out.
	RawInput, RawAnswer, RawErrors string
	Missing                        int64
}

// HTML prints one page that needs no other file and no network: the outcome and
// commit, the forest with each reason linked to its probes, and the timeline.
func (r *Run) HTML(w io.Writer) error {
	t := r.transcript
	d := transcriptData{View: r.view, Run: t.Run, Job: jobOf(t.Run.CI), Trust: r.trust, Facts: r.facts(), Wall: wallTime(t)}
	d.Act, d.Command = r.act, CommandOf(t.Run)
	d.Total, d.Sites = tallies(t)
	for i := range d.Sites {
		d.Sites[i].Site = r.siteName(d.Sites[i].Site)
	}
	d.Choices = r.siteChoices(d.Sites)
	stepper := r.stepper(false)
	r.addProofHighlights(stepper)
	d.Steps = r.pageSteps(stepper, t.Probes, fairRoom(t.Probes, decodedTotal, decodedRoom), fairRoom(t.Probes, rawTotal, rawTotal))
	d.Forest = newForest(d.View, linker{ops: opsOf(t.Probes), telling: tellingProbes(stepper.highlights)})
	if r.act != nil {
		d.Forest.Heading, d.Forest.Safe = "What "+r.act.Command+" found beforehand", 0
		for i := range d.Forest.Rows {
			d.Forest.Rows[i].Open = false
		}
	}
	return transcriptPage.Write(w, d)
}

func opsOf(probes []transcripts.Probe) map[int]probe.Op {
	ops := map[int]probe.Op{}
	for _, p := range probes {
		ops[p.Answer.Seq] = p.Question.Op
	}
	return ops
}

func (r *Run) pageSteps(stepper stepper, probes []transcripts.Probe, decodedRoom, rawRoom int) []pageStep {
	cited, wall := citedBy(r.view.Reasons()), wallTime(r.transcript)
	percent := func(part time.Duration) float64 { return min(100, max(0, 100*float64(part)/float64(max(1, wall)))) }
	var steps []pageStep
	for _, p := range probes {
		a := p.Answer
		s := pageStep{
			step: stepper.step(p, decodedRoom), Cited: cited[a.Seq],
			Left: percent(a.Start.Sub(r.transcript.Run.Time)), Width: percent(a.Duration),
		}
		s.RawInput = s.raw(p.Question.Input, rawRoom)
		s.RawAnswer = s.raw(a.Stdout, rawRoom)
		s.RawErrors = s.raw(a.Stderr, rawRoom)
		steps = append(steps, s)
	}
	return steps
}

var visibleNULs = strings.NewReplacer("\x00\n", "\\0\n", "\x00", "\\0\n")

// raw returns as much of a stream as fits, with a record on each line, and counts the rest as missing.
func (s *pageStep) raw(stream string, room int) string {
	text := head(stream, room)
	s.Missing += int64(len(stream) - len(text))
	return visibleNULs.Replace(text)
}
