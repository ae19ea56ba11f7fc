//go:build unix

package modeltest

import (
	"flag"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/converge-gate/converge-gate/internal/gittest"
)

// usualRun is how many sequences an ordinary run plays.
const usualRun = 60

// TestMain makes the run short and seeded, unless rapid's flags or variables say otherwise.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"checks": strconv.Itoa(usualRun), "seed": "1", "nofailfile": "true"} {
		if os.Getenv("RAPID_"+strings.ToUpper(name)) == "" {
			if err := flag.Set("rapid."+name, value); err != nil {
				panic(err)
			}
		}
	}
	gittest.Main(m)
}

func TestNothingIsLost(t *testing.T) {
	w, total, failed := newWorld(t), tally{}, false
	defer func() {
		for _, name := range slices.Sorted(maps.Keys(total)) {
			t.Logf("%7d %s", total[name], name)
		}
	}()
	rapid.Check(t, func(t *rapid.T) {
		s := aSequence.Draw(t, "sequence")
		// What runs after a failure is shrinking, and is not counted.
		counts := total
		if failed {
			counts = tally{}
		}
		shrinking := failed
		failed = true
		w.try(t, s, counts)
		failed = shrinking
	})
	total.requireVariety(t)
}

// The commit that ends a paused merge makes git apply its autostash. Too few random sequences meet that.
func TestRemediesSettleAPausedMerge(t *testing.T) {
	counts, steps := tally{}, []string{"a commit_edit 3 mine", "a upstream commit_edit 3 theirs", "a write src/g dirty", "a merge origin/main"}
	newWorld(t).try(t, sequence{steps: steps, then: "remedy"}, counts)
	if counts["step refused merge"] != 1 || counts["remedies run"] == 0 {
		t.Errorf("no merge was paused and remedied: %v", counts)
	}
}

func (w *world) try(t failer, s sequence, counts tally) {
	for _, result := range w.play(t, s) {
		counts["steps"]++
		counts["step "+result]++
	}
	inv := w.takeInventory()
	checked, judged := w.ask("check", s.flag), w.ask("removable", s.flag, s.scope)
	if checked.Outcome == "converged" {
		if left := w.missing(inv, w.readHistory(w.forge, "--all"), checked); len(left) > 0 {
			w.Fatalf("check says converged, and the forge lacks: %q", left)
		}
	}
	if s.flag != "--deep" { // which also counts what only a reflog reaches
		counts["trees known to be clean and pushed"] += w.checkAlarms(inv, checked, judged)
	}
	if slices.ContainsFunc(checked.Holdings, holding.atRisk) {
		switch s.then {
		case "remedy":
			counts["remedies run"] += w.applyRemedies(inv, checked, s.flag)
			inv, judged = w.takeInventory(), w.ask("removable", s.flag, s.scope)
		case "rescue":
			counts["working trees restored"] += w.roundTrip(inv, checked, s.flag)
			counts["rescues restored"]++
		}
	}
	if lost := w.deleteRemovable(inv, judged); len(lost) > 0 {
		w.Fatalf("deleting what is removable lost: %q", lost)
	}
	counts.add(checked, judged)
}
