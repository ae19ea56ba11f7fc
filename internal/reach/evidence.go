package reach

import (
	"slices"
	"strings"
	"time"

	"github.com/converge-gate/converge-gate/internal/inquiry"
	"github.com/converge-gate/converge-gate/internal/parse"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
)

// A source is an object that is known to exist elsewhere, and how that is known.
type source struct {
	parse.Object
	what string
	// weak marks a record that cannot clear a commit that was made here: git
	// writes the same record for a commit that it merely found on this disk.
	weak bool
}

type evidence struct {
	bare    []parse.Ref
	sources []source
	// named says what each object rests on that a strong source names outright.
	named map[string]string
	// commits are those of the strong sources, the bare's apart.
	commits set
	// defaults says what each default branch's commit rests on.
	defaults map[string]string
	// asOf dates the tracking refs.
	asOf string
	// liveHere has the objects that a remote named just now and that are here too.
	liveHere set
}

const prefetched = "refs/prefetch/"

// tracker returns the remote whose side a ref records. If a distrusted one could have written it, that one.
func (r *Result) tracker(ref string) *Remote {
	var found *Remote
	for _, m := range r.Remotes {
		if m.source(ref) != "" && (found == nil || m.Distrust != "") {
			found = m
		}
	}
	return found
}

func fetchedByCI(ref string) bool { return hasPrefix(ref, "refs/remotes/pull/", "refs/pipelines/") }

// isRecord reports whether a ref records a trusted remote's side, and so is no tip.
func (r *Result) isRecord(ref string) bool {
	if rest, ok := strings.CutPrefix(ref, prefetched); ok {
		ref = "refs/" + rest
	}
	if m := r.tracker(ref); m != nil {
		return m.Distrust == ""
	}
	return fetchedByCI(ref)
}

func (r *Result) gatherEvidence(t *inquiry.Task) {
	e := &r.evidence
	r.askLive(t)
	fetched := r.readFetchHeads(t)
	if e.asOf = "as of the last fetch (its time is not recorded)"; r.LastFetch != 0 {
		e.asOf = "as of the last fetch (" + stamp(time.Unix(r.LastFetch, 0)) + ")"
	}
	for _, ref := range r.refs.Value {
		if ref.Target == "" && r.isRecord(ref.Name) && r.stillThere(ref.Name) {
			name := strings.TrimPrefix(ref.Name, "refs/remotes/")
			e.sources = append(e.sources, source{ref.Object, words.Name(name) + " " + e.asOf, hasPrefix(ref.Name, prefetched)})
		}
	}
	e.sources = append(e.sources, fetched...)
	if id := r.rules.EventCommit; parse.IsID(id) && r.forest.Super == nil {
		e.sources = append(e.sources, source{parse.Object{ID: id}, "the commit that triggered this CI job", true})
	}
	r.peel(t)
	r.findDefaults()
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

// readFetchHeads returns what FETCH_HEAD says came from a trusted remote. A line
// for a branch that has a tracking ref is left out: that ref is kept up to date,
// and the line outlives the branch.
func (r *Result) readFetchHeads(t *inquiry.Task) []source {
	var files []string
	for _, s := range r.forest.Known() {
		if s.Admin.Has("FETCH_HEAD") {
			files = append(files, s.Admin.Dir+"/FETCH_HEAD")
			r.LastFetch = max(r.LastFetch, s.Admin.Listing.Value["FETCH_HEAD"].Time)
		}
	}
	var sources []source
	remotes := map[string]*Remote{}
	inquiry.Each(t, files, func(t *inquiry.Task, file string) {
		for _, line := range parse.FetchHead(r.common.Read(t, file).Value.Text) {
			m, known := remotes[line.URL]
			if !known {
				m = r.remoteAt(line.URL)
				remotes[line.URL] = m
			}
			if m == nil || hasPrefix(line.Ref, "refs/heads/") && m.Tracking(line.Ref) != "" || line.Ref != "" && m.moved(line.Ref, line.ID, r.evidence.liveHere) {
				continue
			}
			what := "a commit"
			if line.Ref != "" {
				what = words.Name(line.Ref)
			}
			sources = append(sources, source{parse.Object{ID: line.ID}, what + " fetched from " + words.Name(m.Name) + ", as FETCH_HEAD records", line.Ref == ""})
		}
	})
	return sources
}

// peel follows every tag to what it tags, and drops the sources whose objects are not here.
func (r *Result) peel(t *inquiry.Task) {
	e := &r.evidence
	pending := set{}
	for _, tip := range r.all {
		if tip.object.Type == "tag" {
			pending[tip.object.ID+"^{}"] = true
		}
	}
	for _, s := range e.sources {
		if s.Type != "commit" {
			pending[s.ID+"^{}"] = true
		}
	}
	peeled := map[string]parse.Object{}
	if lines := pending.sorted(); len(lines) > 0 {
		if got := inquiry.Get(t, r.common, r.git.Question(probe.Objects, lines...), parse.Counted(len(lines), parse.Objects)); got.OK {
			for i, object := range got.Value {
				peeled[strings.TrimSuffix(lines[i], "^{}")] = object
			}
		}
	}
	for _, tip := range r.all {
		if object := peeled[tip.object.ID]; tip.object.Type == "tag" && object.ID != "" {
			tip.ID, tip.object.Type = object.ID, object.Type
		}
	}
	e.named, e.commits = map[string]string{}, set{}
	for i := range slices.Backward(e.sources) { // so that the earliest source names an object
		s := &e.sources[i]
		if !s.weak {
			e.named[s.ID] = s.what
		}
		if s.Type != "commit" {
			s.Object = peeled[s.ID]
		}
		if s.Type == "commit" && !s.weak {
			e.named[s.ID], e.commits[s.ID] = s.what, true
		}
	}
}

// findDefaults takes each trusted remote's HEAD, else its main, else its master.
func (r *Result) findDefaults() {
	e := &r.evidence
	e.defaults = map[string]string{}
	for _, m := range r.Remotes {
		home := "refs/remotes/" + m.Name + "/"
		for _, name := range []string{r.byName[home+"HEAD"].Target, home + "main", home + "master"} {
			ref := r.byName[name]
			id, dated := ref.ID, e.asOf
			if now := m.live[m.source(name)].ID; m.live != nil && (now == "" || e.liveHere[now]) {
				id, dated = now, m.liveAt
			}
			if ref.Target != "" || !e.commits[id] || r.tracker(name) != m || m.Distrust != "" {
				continue
			}
			m.Default = strings.TrimPrefix(m.source(name), "refs/heads/")
			if e.defaults[id] == "" {
				e.defaults[id] = words.Name(strings.TrimPrefix(name, "refs/remotes/")) + " " + dated
			}
			break
		}
	}
}
