package transcripts

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
)

const (
	runType     = "run"
	probeType   = "probe"
	verdictType = "verdict"
	endType     = "end"
)

// link is what every record starts with.
type link struct {
	Seq  int    `json:"seq"`
	Type string `json:"type"`
	Prev string `json:"prev"`
}

type runRecord struct {
	link
	Run
}

type verdictRecord struct {
	link
	Name string `json:"site"`
	report.Site
}

type endRecord struct {
	link
	End
	// SafeHoldings is the JSON of the holdings that follow End's.
	SafeHoldings *payload `json:"safeHoldings,omitempty"`
}

// end packs the safe holdings, which come last, if there are many.
func (p *packer) end(l link, e End) (endRecord, error) {
	const many = 100
	plain := len(e.Holdings)
	for plain > 0 && (e.Holdings[plain-1].Disposition == report.Published || e.Holdings[plain-1].Disposition == report.Integrated) {
		plain--
	}
	if len(e.Holdings)-plain <= many {
		return endRecord{link: l, End: e}, nil
	}
	more, err := json.Marshal(e.Holdings[plain:])
	if err != nil {
		return endRecord{}, err
	}
	e.Holdings = e.Holdings[:plain]
	p.chargeHoldings(more)
	return endRecord{l, e, p.pack(string(more))}, nil
}

func (u *unpacker) end(r endRecord) (End, error) {
	text, err := u.unpack(r.SafeHoldings)
	if err != nil || text == "" {
		return r.End, err
	}
	data := []byte(text)
	u.chargeHoldings(data)
	if err := u.check(); err != nil {
		return r.End, err
	}
	var more []report.Holding
	err = json.Unmarshal(data, &more)
	r.Holdings = append(r.Holdings, more...)
	return r.End, err
}

type probeRecord struct {
	link
	Op       probe.Op    `json:"op"`
	Site     string      `json:"site"`
	Parent   int         `json:"parent"`
	Start    time.Time   `json:"start"`
	Duration int64       `json:"durationMicros"`
	State    probe.State `json:"state"`
	Args     []Text      `json:"args,omitempty"`
	Again    bool        `json:"again,omitempty"`

	// For git.
	GitDir  Text     `json:"gitDir,omitempty"`
	Filters []Text   `json:"filters,omitempty"`
	Objects Text     `json:"objects,omitempty"`
	Argv    []Text   `json:"argv,omitempty"`
	Then    [][]Text `json:"then,omitempty"`
	Dir     Text     `json:"dir,omitempty"`
	Stdin   *payload `json:"stdin,omitempty"`
	Exit    *int     `json:"exit,omitempty"`
	Stdout  *payload `json:"stdout,omitempty"`
	Stderr  *payload `json:"stderr,omitempty"`

	// For the file system.
	Path   Text     `json:"path,omitempty"`
	Input  *payload `json:"input,omitempty"`
	Result *payload `json:"result,omitempty"`
	Error  *payload `json:"error,omitempty"`
}

func (p *packer) record(l link, q probe.Question, a probe.Answer) probeRecord {
	r := probeRecord{
		link: l, Op: q.Op, Site: q.Site, Parent: q.Parent, Again: q.Again,
		Start: a.Start.UTC(), Duration: a.Duration.Microseconds(), State: a.State,
		Args: recast[Text](q.Args.Items()), Filters: recast[Text](q.Filters.Items()),
		GitDir: Text(q.GitDir), Objects: Text(q.Objects), Argv: recast[Text](a.Argv),
	}
	for _, argv := range a.Then {
		r.Then = append(r.Then, recast[Text](argv))
	}
	if q.Op.Git() || a.Exit != 0 {
		r.Dir, r.Exit = Text(q.Path), &a.Exit
		r.Stdin, r.Stdout, r.Stderr = p.pack(q.Input), p.pack(a.Stdout), p.pack(a.Stderr)
		return r
	}
	r.Path = Text(q.Path)
	if q.Input != "" {
		r.Input = p.pack(q.Input)
	}
	r.Result = p.pack(a.Stdout)
	if a.Stderr != "" {
		r.Error = p.pack(a.Stderr)
	}
	return r
}

func (u *unpacker) probe(r probeRecord) (Probe, error) {
	q := probe.Question{
		Op: r.Op, Site: r.Site, Parent: r.Parent, Again: r.Again, Path: string(r.Path),
		Args: probe.ListOf(recast[string](r.Args)...), Filters: probe.ListOf(recast[string](r.Filters)...),
		GitDir: string(r.GitDir), Objects: string(r.Objects),
	}
	a := probe.Answer{
		Seq: r.Seq, State: r.State, Argv: recast[string](r.Argv),
		Start: r.Start, Duration: time.Duration(r.Duration) * time.Microsecond,
	}
	for _, argv := range r.Then {
		a.Then = append(a.Then, recast[string](argv))
	}
	in, out, diagnostics := r.Input, r.Result, r.Error
	if r.Exit != nil {
		q.Path, a.Exit = string(r.Dir), *r.Exit
		in, out, diagnostics = r.Stdin, r.Stdout, r.Stderr
	}
	var errs [3]error
	q.Input, errs[0] = u.unpack(in)
	a.Stdout, errs[1] = u.unpack(out)
	a.Stderr, errs[2] = u.unpack(diagnostics)
	if err := cmp.Or(errs[:]...); err != nil {
		return Probe{}, err
	}
	u.chargeProbe(Probe{q, a})
	return Probe{q, a}, u.check()
}
