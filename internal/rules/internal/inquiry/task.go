// Package inquiry lets a rule ask its questions one after another, as ordinary function
// calls, while the [probe.Asker] receives the questions of all rules in sorted batches.
// For example, ten worktrees that each ask for their status make one batch of ten.
//
// Each line of questioning is a [Task]: a coroutine that is suspended while its
// questions are out. [Run] repeats these steps until no task is left:
//
//  1. Run each ready task until it asks something new, waits for its children, or ends.
//  2. Pick a batch from all the open questions, and send it to the asker.
//  3. Keep the answers, and make ready the tasks that have all of theirs.
//
// Tasks never run at the same time, and the order in which they run depends on
// the answers alone, so a replay takes the same path.
//
// A rule asks through [Get], which writes every answer or failure into a [Ledger].
package inquiry

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/converge-gate/converge-gate/probe"
)

// A Task is one line of questioning.
type Task struct {
	scheduler *scheduler
	suspend   func(struct{}) bool
	resume    func() (struct{}, bool)

	parent   *Task
	children int
	waiting  []*exchange
	// latest is the record number of the last answer that the task saw. The
	// transcript gives it as the parent of the task's next question.
	latest int
}

// An exchange is one distinct question, and its answer once that has come.
type exchange struct {
	question probe.Question
	answer   probe.Answer
	answered bool
}

func isAnswered(e *exchange) bool { return e.answered }

type scheduler struct {
	exchanges map[probe.Question]*exchange
	// bySeq has each answered exchange by the answer's record number.
	bySeq map[int]*exchange
	// open are the unanswered ones, in the order in which they were first asked.
	open           []*exchange
	ready, blocked []*Task
	interrupted    bool
}

// Run runs body and every task it starts. The asker is given each distinct question once.
func Run(ctx context.Context, asker probe.Asker, body func(*Task)) {
	s := &scheduler{exchanges: map[probe.Question]*exchange{}, bySeq: map[int]*exchange{}}
	s.start(nil, 1, body)
	for s.advance(); len(s.blocked) > 0; s.advance() {
		batch, later := s.nextBatch()
		if early, ok := asker.(probe.Expecter); ok && len(later) > 0 {
			early.Expect(ctx, questionsOf(later))
		}
		answers := asker.Ask(ctx, questionsOf(batch))
		for i, e := range batch {
			e.answer, e.answered = answers[i], true
			s.bySeq[e.answer.Seq] = e
			s.interrupted = s.interrupted || e.answer.State == probe.Cancelled
		}
		s.open = slices.DeleteFunc(s.open, isAnswered)
		s.blocked = slices.DeleteFunc(s.blocked, func(t *Task) bool {
			t.waiting = slices.DeleteFunc(t.waiting, isAnswered)
			if len(t.waiting) > 0 {
				return false
			}
			s.ready = append(s.ready, t)
			return true
		})
	}
}

func questionsOf(exchanges []*exchange) []probe.Question {
	questions := make([]probe.Question, len(exchanges))
	for i, e := range exchanges {
		questions[i] = e.question
	}
	return questions
}

func (s *scheduler) start(parent *Task, latest int, body func(*Task)) {
	t := &Task{scheduler: s, parent: parent, latest: latest}
	t.resume, _ = iter.Pull(func(yield func(struct{}) bool) { // No stop function is needed: every task runs to its end.
		t.suspend = yield
		body(t)
	})
	s.ready = append(s.ready, t)
}

// advance runs tasks until each one waits for answers or for its children.
func (s *scheduler) advance() {
	for ; len(s.ready) > 0; s.ready = s.ready[1:] {
		t := s.ready[0]
		if _, suspended := t.resume(); suspended {
			if len(t.waiting) > 0 {
				s.blocked = append(s.blocked, t)
			}
		} else if p := t.parent; p != nil {
			p.latest = max(p.latest, t.latest)
			p.children--
			if p.children == 0 {
				s.ready = append(s.ready, p)
			}
		}
	}
}

// nextBatch picks the questions to ask next, in this order:
//
//  1. Most file system questions, because they are quick and lead to more questions.
//  2. Most of git's questions. These depend on each other, so few can run at once.
//  3. The slow questions that those do not wait for: each working tree's status and frontier, and the
//     count of unfetched commits.
//
// The questions that must wait are returned as later. An asker may start on them meanwhile, to keep the other CPUs busy.
func (s *scheduler) nextBatch() (batch, later []*exchange) {
	var files, git, slow []*exchange
	for _, e := range s.open {
		switch op := e.question.Op; {
		case op == probe.Status, op == probe.Frontier, op == probe.Unfetched:
			slow = append(slow, e)
		case op.Git():
			git = append(git, e)
		default:
			files = append(files, e)
		}
	}
	for _, group := range [][]*exchange{files, git, slow} {
		slices.SortStableFunc(group, func(a, b *exchange) int {
			return cmp.Or(cmp.Compare(a.question.Site, b.question.Site), cmp.Compare(a.question.Op, b.question.Op))
		})
	}
	switch {
	case len(files) > 0:
		return files, slices.Concat(git, slow)
	case len(git) == 0:
		return slow, nil
	}
	return git, slow
}

// Ask returns the answer to a question.
func (t *Task) Ask(q probe.Question) probe.Answer {
	e := t.pose(q)
	t.awaitAnswers()
	t.latest = max(t.latest, e.answer.Seq)
	return e.answer
}

// QuestionOf returns the question that produced an answer.
func (t *Task) QuestionOf(a probe.Answer) probe.Question {
	if e := t.scheduler.bySeq[a.Seq]; e != nil {
		return e.question.Key()
	}
	return probe.Question{}
}

// Prefetch asks several questions in one batch. A later [Task.Ask] of any of them returns at once.
func (t *Task) Prefetch(questions ...probe.Question) {
	for _, q := range questions {
		t.pose(q)
	}
	t.awaitAnswers()
}

// pose returns the exchange for a question, and adds it to what the task waits for unless it has its answer.
func (t *Task) pose(q probe.Question) *exchange {
	s := t.scheduler
	e := s.exchanges[q.Key()]
	if e == nil {
		q.Parent = t.latest
		e = &exchange{question: q}
		s.exchanges[q.Key()] = e
		s.open = append(s.open, e)
	}
	if !e.answered {
		t.waiting = append(t.waiting, e)
	}
	return e
}

func (t *Task) awaitAnswers() {
	if len(t.waiting) > 0 {
		t.suspend(struct{}{})
	}
}

// Together runs each body as a task, and returns when all have ended. Their questions share batches.
func (t *Task) Together(bodies ...func(*Task)) {
	for _, body := range bodies {
		t.scheduler.start(t, t.latest, body)
	}
	t.children = len(bodies)
	if t.children > 0 {
		t.suspend(struct{}{})
	}
}

// Each runs body for all the items, as [Task.Together] does.
func Each[T any](t *Task, items []T, body func(*Task, T)) {
	bodies := make([]func(*Task), len(items))
	for i, item := range items {
		bodies[i] = func(t *Task) { body(t, item) }
	}
	t.Together(bodies...)
}

// Interrupted reports whether any probe of the reading was cancelled.
func (t *Task) Interrupted() bool { return t.scheduler.interrupted }
