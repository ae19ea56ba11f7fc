package reading

import (
	"context"
	"fmt"

	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/transcripts"
)

// A replayer serves a transcript's answers, matched by question.
type replayer struct {
	unserved map[probe.Question]probe.Answer
	// unused counts the recorded probes that were not asked for.
	unused int
	// err is the first question that had no recorded answer, or the end of the context.
	err error
}

func newReplayer(t *transcripts.Transcript) *replayer {
	r := &replayer{unserved: map[probe.Question]probe.Answer{}, unused: len(t.Probes)}
	for _, p := range t.Probes {
		r.unserved[p.Question.Key()] = p.Answer
	}
	return r
}

// Ask implements [probe.Asker]. A question with no recorded answer aborts the
// replay: it and all later ones get the zero Answer.
func (r *replayer) Ask(ctx context.Context, questions []probe.Question) []probe.Answer {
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
		r.unused--
	}
	return answers
}
