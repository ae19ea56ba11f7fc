package landed

// An answer is a truth value that may hang on a merge.
type answer int

const (
	no answer = iota
	// unknowable hangs on an object that is not here.
	unknowable
	// waiting hangs on a merge of the next batch.
	waiting
	yes
)

func (a answer) or(b answer) answer { return max(a, b) }

func (a answer) and(b answer) answer { return a.not().or(b.not()).not() }

func (a answer) not() answer {
	switch a {
	case yes:
		return no
	case no:
		return yes
	}
	return a
}

func answerOf(b bool) answer {
	if b {
		return yes
	}
	return no
}
