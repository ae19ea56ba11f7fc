package landed

// An answer is yes or no, or says why neither is known. The values are ordered so that the greater of two
// answers is their "or": for example, no or waiting is waiting, and waiting or yes is yes.
type answer int

const (
	no answer = iota
	// unknown depends on a merge that cannot be made, because an object is missing from this clone or because
	// git is too old.
	unknown
	// waiting depends on a merge that git will make in the next batch.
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
