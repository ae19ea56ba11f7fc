package proof_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/converge-gate/converge-gate/internal/rules/internal/proof"
	"github.com/converge-gate/converge-gate/internal/witness"
	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/verdict"
)

func answered(seq int) probe.Answer { return probe.Answer{Seq: seq, State: probe.Answered} }

func about(site, message string) witness.Claim { return witness.Claim{Site: site, Message: message} }

// witnesses is one real witness of each kind.
type witnesses struct {
	clean     witness.Clean
	elsewhere witness.Elsewhere
	unclaimed witness.Unclaimed
	empty     witness.NoFiles
	index     witness.NothingStaged
}

func witnessesOf(site string) witnesses {
	return witnesses{
		witness.NewClean(witness.Claim{Site: site, Message: "clean", SetAside: []string{"dist"}}, answered(9), answered(4)),
		witness.NewElsewhere(witness.Claim{Site: site, Message: "elsewhere", RestsOn: []string{"origin/main"}}, answered(4)),
		witness.NewUnclaimed(about(site, "unclaimed"), answered(2)),
		witness.NewNoFiles(about(site, "empty"), true, answered(3)),
		witness.NewNothingStaged(about(site, "nothing staged"), answered(5)),
	}
}

func (w witnesses) everything() proof.Proof {
	return proof.EverythingAsked(w.clean, w.elsewhere, w.unclaimed)
}

func (w witnesses) nothing() proof.Proof {
	return proof.HoldsNothing(w.empty, w.elsewhere, w.unclaimed, w.index)
}

func wantNotAsked(t *testing.T, v proof.Verdict) {
	t.Helper()
	reasons := v.Reasons()
	if _, ok := v.Proof(); ok || len(reasons) != 1 || reasons[0].Code != verdict.NotAsked || reasons[0].Kind != verdict.CouldNotProve {
		t.Errorf("collectable: %t, reasons: %+v; want it to stand as not-asked", ok, reasons)
	}
}

func TestAProofSaysWhatItsWitnessesSaid(t *testing.T) {
	v := proof.Of("a", witnessesOf("a").everything())
	shown, ok := v.Proof()
	if !ok || shown.Site() != "a" || v.Reasons() != nil {
		t.Fatalf("collectable: %t, site %q, reasons %v", ok, shown.Site(), v.Reasons())
	}
	want := verdict.Statement{
		Message: "clean; elsewhere; unclaimed", RestsOn: []string{"origin/main"}, SetAside: []string{"dist"}, Probes: []int{2, 4, 9},
	}
	shown.Statement().Probes[0] = 77 // a copy
	if diff := cmp.Diff(want, shown.Statement()); diff != "" {
		t.Error(diff)
	}
}

func TestZeroValuesStand(t *testing.T) {
	for name, v := range map[string]proof.Verdict{
		"verdict":            {},
		"proof":              proof.Collectable(proof.Proof{}),
		"proof of a site":    proof.Of("", proof.Proof{}),
		"witnesses":          proof.Collectable(witnesses{}.everything()),
		"witnesses of empty": proof.Collectable(witnesses{}.nothing()),
		"no reasons":         proof.Stands(),
		"fold":               proof.Fold(proof.Verdict{}),
		"child":              proof.Fold(proof.Collectable(witnessesOf("a").everything()), proof.Verdict{}),
	} {
		t.Run(name, func(t *testing.T) { wantNotAsked(t, v) })
	}
}

func TestEachWitnessIsNeededAndMustNameTheSameSite(t *testing.T) {
	for _, wrong := range []witnesses{{}, witnessesOf("b")} {
		for name, prove := range map[string]func(w witnesses) proof.Proof{
			"clean":             func(w witnesses) proof.Proof { w.clean = wrong.clean; return w.everything() },
			"elsewhere":         func(w witnesses) proof.Proof { w.elsewhere = wrong.elsewhere; return w.everything() },
			"unclaimed":         func(w witnesses) proof.Proof { w.unclaimed = wrong.unclaimed; return w.everything() },
			"empty":             func(w witnesses) proof.Proof { w.empty = wrong.empty; return w.nothing() },
			"empty's elsewhere": func(w witnesses) proof.Proof { w.elsewhere = wrong.elsewhere; return w.nothing() },
			"empty's unclaimed": func(w witnesses) proof.Proof { w.unclaimed = wrong.unclaimed; return w.nothing() },
			"empty's index":     func(w witnesses) proof.Proof { w.index = wrong.index; return w.nothing() },
		} {
			t.Run(name, func(t *testing.T) { wantNotAsked(t, proof.Collectable(prove(witnessesOf("a")))) })
		}
	}
}

func TestOnlyAnUnregisteredSiteIsProvedByHavingNoFiles(t *testing.T) {
	if _, ok := proof.Collectable(witnessesOf("a").nothing()).Proof(); !ok {
		t.Error("a registration with all four witnesses stands")
	}
	wantNotAsked(t, proof.Collectable(witnesses{empty: witnessesOf("a").empty}.nothing()))
	alone := witnesses{empty: witness.NewNoFiles(about("a", "empty"), false, answered(3))}
	if _, ok := proof.Collectable(alone.nothing()).Proof(); !ok {
		t.Error("an empty directory that git does not know stands")
	}
}

func TestAWitnessNeedsASiteAndAnswers(t *testing.T) {
	for name, clean := range map[string]witness.Clean{
		"no probe":        witness.NewClean(about("a", "clean")),
		"a zero answer":   witness.NewClean(about("a", "clean"), answered(2), probe.Answer{}),
		"a refusal":       witness.NewClean(about("a", "clean"), answered(2), probe.Answer{Seq: 3, State: probe.Refused}),
		"an unrecorded":   witness.NewClean(about("a", "clean"), answered(0)),
		"no site":         witness.NewClean(about("", "clean"), answered(2)),
		"an unknown kind": witness.NewClean(about("a", "clean"), probe.Answer{Seq: 3, State: "later"}),
	} {
		if !clean.Evidence().Empty() {
			t.Errorf("%s: the witness is real", name)
		}
	}
}

func TestOtherWitnessesDoNotMakeUpForOneThatCitesNothing(t *testing.T) {
	w := witnessesOf("a")
	w.unclaimed = witness.NewUnclaimed(about("a", "unclaimed"))
	wantNotAsked(t, proof.Of("a", w.everything()))
}

func TestOf(t *testing.T) {
	shown := witnessesOf("a").everything()
	wantNotAsked(t, proof.Of("b", shown))
	reason := verdict.Reason{Kind: verdict.Holds, Code: verdict.Stash, Site: "a"}
	v := proof.Of("a", shown, reason)
	if _, ok := v.Proof(); ok || !cmp.Equal(v.Reasons(), []verdict.Reason{reason}) {
		t.Errorf("a reason beside a proof gives collectable: %t, %v", ok, v.Reasons())
	}
}

func TestAProofCannotBeBuiltFromOutside(t *testing.T) {
	kinds := []reflect.Type{
		reflect.TypeFor[witness.Clean](), reflect.TypeFor[witness.Elsewhere](), reflect.TypeFor[witness.Unclaimed](),
		reflect.TypeFor[witness.NoFiles](), reflect.TypeFor[witness.NothingStaged](), reflect.TypeFor[witness.Evidence](),
		reflect.TypeFor[proof.Proof](), reflect.TypeFor[verdict.Statement](), reflect.TypeFor[proof.Verdict](),
	}
	for _, kind := range kinds {
		plainData := kind.Name() == "Evidence" || kind.Name() == "Statement"
		for field := range kind.Fields() {
			if field.IsExported() && !plainData {
				t.Errorf("%s.%s can be set from outside", kind, field.Name)
			}
		}
		for _, other := range kinds {
			if other != kind && other.ConvertibleTo(kind) {
				t.Errorf("%s converts to %s", other, kind)
			}
		}
	}

	document := []byte(`{"site":"a","statement":{"probes":[2]},"message":"safe","probes":[2],"proof":{"probes":[2]}}`)
	var shown proof.Proof
	if err := json.Unmarshal(document, &struct{ Proof *proof.Proof }{&shown}); err != nil {
		t.Fatal(err)
	}
	wantNotAsked(t, proof.Collectable(shown))
	var holder struct{ Verdict proof.Verdict }
	if err := json.Unmarshal([]byte(`{"Verdict":`+string(document)+`}`), &holder); err != nil {
		t.Fatal(err)
	}
	wantNotAsked(t, holder.Verdict)
}
