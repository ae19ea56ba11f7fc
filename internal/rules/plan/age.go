package plan

import (
	"time"

	"github.com/converge-gate/converge-gate/internal/words"
)

// Age spells a length of time in the largest unit that fits at least twice, or exactly once.
// So 24 hours are "1 day", 30 hours are "30 hours", and 50 hours are "2 days".
func Age(d time.Duration) string {
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"day", 24 * time.Hour}, {"hour", time.Hour}, {"minute", time.Minute}} {
		if d >= 2*unit.length || d == unit.length {
			return words.Count(int(d/unit.length), unit.name)
		}
	}
	return words.Count(int(max(0, d)/time.Second), "second")
}
