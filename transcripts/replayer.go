package transcripts

import (
	"context"
	"fmt"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
)

// A Replayer serves a transcript's answers, matched by question.
type Replayer struct {
	unserved map[probe.Question]probe.Answer
	left     int
	err      error
}

// NewReplayer returns a replayer of t.
func NewReplayer(t *Transcript) *Replayer {
	r := &Replayer{unserved: map[probe.Question]probe.Answer{}, left: len(t.Probes)}
	for _, p := range t.Probes {
		r.unserved[p.Question.Key()] = p.Answer
	}
	return r
}

// Ask implements [probe.Asker]. A question with no recorded answer aborts the
// replay: it and all later ones get the zero Answer, and Err says so.
func (r *Replayer) Ask(ctx context.Context, questions []probe.Question) []probe.Answer {
	answers := make([]probe.Answer, len(questions))
	if r.err == nil {
		r.err = ctx.Err()
	}
	for i, q := range questions {
		if r.err != nil {
			break
		}
		a, ok := r.unserved[q.Key()]
		if !ok {
			r.err = fmt.Errorf("the transcript has no answer to the %s question about %s", q.Op, words.Name(q.Site))
			break
		}
		delete(r.unserved, q.Key())
		answers[i] = a
		r.left--
	}
	return answers
}

// Err reports the first question that had no recorded answer, or that the context ended.
func (r *Replayer) Err() error { return r.err }

// Unused counts the recorded probes that were never asked for.
func (r *Replayer) Unused() int { return r.left }
