package show

import (
	_ "embed" // the pages
	"io"
	"time"

	"github.com/converge-gate/converge-gate/internal/render"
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

type transcriptData struct {
	View    render.View
	Run     transcripts.Run
	Caveats []string
	Facts   []fact
	Forest  Forest
	Total   tally
	Sites   []tally
	Wall    time.Duration
	Steps   []timedStep
}

// A timedStep has its place on the timeline, in percent of the run.
type timedStep struct {
	step
	Left, Width float64
	Cited       bool
}

// HTML prints one page that needs no other file and no network: the outcome and
// commit, the forest with each reason linked to its probes, and the timeline.
func HTML(w io.Writer, t *transcripts.Transcript) error {
	d := transcriptData{View: render.NewView(t.Report()), Run: t.Run, Caveats: caveats(t), Facts: facts(t), Wall: wallTime(t)}
	d.Total, d.Sites = tallies(t)
	percent := func(part time.Duration) float64 { return min(100, max(0, 100*float64(part)/float64(max(1, d.Wall)))) }
	// The probes share what a browser opens with ease.
	const pageRoom = 8 << 20
	room := min(16<<10, max(128, pageRoom/max(1, len(t.Probes))))
	ops, cited := map[int]probe.Op{}, citedBy(d.View.Reasons())
	for _, p := range t.Probes {
		a := p.Answer
		ops[a.Seq] = p.Question.Op
		d.Steps = append(d.Steps, timedStep{newStep(p, room), percent(a.Start.Sub(t.Run.Time)), percent(a.Duration), cited[a.Seq]})
	}
	d.Forest = newForest(d.View, func(seq int) (link, bool) { return link{Seq: seq, Op: ops[seq]}, true })
	return transcriptPage.Write(w, d)
}
