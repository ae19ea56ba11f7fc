package verdict_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"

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
	empty     witness.NoBytes
	index     witness.NothingStaged
}

func witnessesOf(site string) witnesses {
	return witnesses{
		witness.NewClean(witness.Claim{Site: site, Message: "clean", SetAside: []string{"dist"}}, answered(9), answered(4)),
		witness.NewElsewhere(witness.Claim{Site: site, Message: "elsewhere", RestsOn: []string{"origin/main"}}, answered(4)),
		witness.NewUnclaimed(about(site, "unclaimed"), answered(2)),
		witness.NewNoBytes(about(site, "empty"), true, answered(3)),
		witness.NewNothingStaged(about(site, "nothing staged"), answered(5)),
	}
}

func (w witnesses) everything() verdict.Proof {
	return verdict.EverythingAsked(w.clean, w.elsewhere, w.unclaimed)
}

func (w witnesses) nothing() verdict.Proof {
	return verdict.HoldsNothing(w.empty, w.elsewhere, w.unclaimed, w.index)
}

func wantNotAsked(t *testing.T, v verdict.Verdict) {
	t.Helper()
	reasons := v.Reasons()
	if _, ok := v.Proof(); ok || len(reasons) != 1 || reasons[0].Code != verdict.NotAsked || reasons[0].Kind != verdict.CouldNotProve {
		t.Errorf("collectable: %t, reasons: %+v; want it to stand as not-asked", ok, reasons)
	}
}

func TestAProofSaysWhatItsWitnessesSaid(t *testing.T) {
	v := verdict.Of("a", witnessesOf("a").everything())
	proof, ok := v.Proof()
	if !ok || proof.Site() != "a" || v.Reasons() != nil {
		t.Fatalf("collectable: %t, site %q, reasons %v", ok, proof.Site(), v.Reasons())
	}
	want := verdict.Statement{
		Message: "clean; elsewhere; unclaimed", RestsOn: []string{"origin/main"}, SetAside: []string{"dist"}, Probes: []int{2, 4, 9},
	}
	proof.Statement().Probes[0] = 77 // a copy
	if diff := cmp.Diff(want, proof.Statement()); diff != "" {
		t.Error(diff)
	}
}

func TestZeroValuesStand(t *testing.T) {
	for name, v := range map[string]verdict.Verdict{
		"verdict":            {},
		"proof":              verdict.Collectable(verdict.Proof{}),
		"proof of a site":    verdict.Of("", verdict.Proof{}),
		"witnesses":          verdict.Collectable(witnesses{}.everything()),
		"witnesses of empty": verdict.Collectable(witnesses{}.nothing()),
		"no reasons":         verdict.Stands(),
		"fold":               verdict.Fold(verdict.Verdict{}),
		"child":              verdict.Fold(verdict.Collectable(witnessesOf("a").everything()), verdict.Verdict{}),
	} {
		t.Run(name, func(t *testing.T) { wantNotAsked(t, v) })
	}
}

func TestEachWitnessIsNeededAndMustNameTheSameSite(t *testing.T) {
	for _, wrong := range []witnesses{{}, witnessesOf("b")} {
		for name, prove := range map[string]func(w witnesses) verdict.Proof{
			"clean":             func(w witnesses) verdict.Proof { w.clean = wrong.clean; return w.everything() },
			"elsewhere":         func(w witnesses) verdict.Proof { w.elsewhere = wrong.elsewhere; return w.everything() },
			"unclaimed":         func(w witnesses) verdict.Proof { w.unclaimed = wrong.unclaimed; return w.everything() },
			"empty":             func(w witnesses) verdict.Proof { w.empty = wrong.empty; return w.nothing() },
			"empty's elsewhere": func(w witnesses) verdict.Proof { w.elsewhere = wrong.elsewhere; return w.nothing() },
			"empty's unclaimed": func(w witnesses) verdict.Proof { w.unclaimed = wrong.unclaimed; return w.nothing() },
			"empty's index":     func(w witnesses) verdict.Proof { w.index = wrong.index; return w.nothing() },
		} {
			t.Run(name, func(t *testing.T) { wantNotAsked(t, verdict.Collectable(prove(witnessesOf("a")))) })
		}
	}
}

func TestOnlyAnUnregisteredSiteIsProvedByHavingNoBytes(t *testing.T) {
	if _, ok := verdict.Collectable(witnessesOf("a").nothing()).Proof(); !ok {
		t.Error("a registration with all four witnesses stands")
	}
	wantNotAsked(t, verdict.Collectable(witnesses{empty: witnessesOf("a").empty}.nothing()))
	alone := witnesses{empty: witness.NewNoBytes(about("a", "empty"), false, answered(3))}
	if _, ok := verdict.Collectable(alone.nothing()).Proof(); !ok {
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
		if !clean.Testimony().Void() {
			t.Errorf("%s: the witness is real", name)
		}
	}
}

func TestOtherWitnessesDoNotMakeUpForOneThatCitesNothing(t *testing.T) {
	w := witnessesOf("a")
	w.unclaimed = witness.NewUnclaimed(about("a", "unclaimed"))
	wantNotAsked(t, verdict.Of("a", w.everything()))
}

func TestOf(t *testing.T) {
	proof := witnessesOf("a").everything()
	wantNotAsked(t, verdict.Of("b", proof))
	reason := verdict.Reason{Kind: verdict.Holds, Code: verdict.Stash, Site: "a"}
	v := verdict.Of("a", proof, reason)
	if _, ok := v.Proof(); ok || !cmp.Equal(v.Reasons(), []verdict.Reason{reason}) {
		t.Errorf("a reason beside a proof gives collectable: %t, %v", ok, v.Reasons())
	}
}

func TestAProofCannotBeBuiltFromOutside(t *testing.T) {
	kinds := []reflect.Type{
		reflect.TypeFor[witness.Clean](), reflect.TypeFor[witness.Elsewhere](), reflect.TypeFor[witness.Unclaimed](),
		reflect.TypeFor[witness.NoBytes](), reflect.TypeFor[witness.NothingStaged](), reflect.TypeFor[witness.Testimony](),
		reflect.TypeFor[verdict.Proof](), reflect.TypeFor[verdict.Statement](), reflect.TypeFor[verdict.Verdict](),
	}
	for _, kind := range kinds {
		plainData := kind.Name() == "Testimony" || kind.Name() == "Statement"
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
	var proof verdict.Proof
	if err := json.Unmarshal(document, &proof); err == nil {
		t.Error("JSON decodes into a proof")
	}
	wantNotAsked(t, verdict.Collectable(proof))
	var holder struct{ Verdict verdict.Verdict }
	if err := json.Unmarshal([]byte(`{"Verdict":`+string(document)+`}`), &holder); err != nil {
		t.Fatal(err)
	}
	wantNotAsked(t, holder.Verdict)
}

func TestCodes(t *testing.T) {
	var holds, unwaivable []verdict.Code
	for _, code := range append(verdict.Codes(), "from-a-later-version") {
		if code.Kind() == verdict.Holds {
			holds = append(holds, code)
		}
		if !code.Waivable() {
			unwaivable = append(unwaivable, code)
		}
	}
	if diff := cmp.Diff([]verdict.Code{"uncommitted", "ignored", "unpushed", "squashed", "stash"}, holds); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]verdict.Code{"git-refused", "unreadable", "limit", "not-asked", "from-a-later-version"}, unwaivable); diff != "" {
		t.Error(diff)
	}
}
