package version

import "testing"

func TestEveryChangeBelongsToAKnownVersionAfterTheFirst(t *testing.T) {
	for c := range changes {
		if First.Has(Change(c)) || !Current.Has(Change(c)) {
			t.Errorf("change %d came with version %d", c, changes[c].since)
		}
	}
}

func TestOnlyEarlierVersionsWereCorrected(t *testing.T) {
	if got := Current.CorrectedLater(); len(got) > 0 {
		t.Errorf("the current rules were corrected: %q", got)
	}
	if len(First.CorrectedLater()) == 0 {
		t.Error("the first rules name no correction")
	}
}
