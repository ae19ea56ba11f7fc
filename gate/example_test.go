package gate_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/transcripts"
	"github.com/converge-gate/converge-gate/verdict"
)

// checkoutWith makes a repository that holds these files, uncommitted.
func checkoutWith(files ...string) string {
	dir, err := os.MkdirTemp("", "example-")
	if err != nil {
		log.Fatal(err)
	}
	if err := exec.Command("git", "init", dir).Run(); err != nil {
		log.Fatal(err)
	}
	for _, name := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("work\n"), 0o644); err != nil {
			log.Fatal(err)
		}
	}
	return dir
}

func ExampleCheck() {
	dir := checkoutWith("draft.txt")
	defer os.RemoveAll(dir)

	r, err := gate.Check(context.Background(), gate.Options{Dir: dir, NoTranscript: true})
	if err != nil {
		panic(err) // bad options, or a bad config file
	}
	fmt.Println(r.Outcome, r.Outcome.ExitCode())
	for _, reason := range r.Reasons() {
		fmt.Println(reason.Code, reason.Count, reason.ToWaive)
	}
	// Output:
	// unconverged 1
	// uncommitted 1 [uncommitted:/draft.txt]
}

// A waiver with a glob covers only what matches it.
func ExampleCheck_waiver() {
	dir := checkoutWith("draft.txt", "a.log", "b.log")
	defer os.RemoveAll(dir)

	r, err := gate.Check(context.Background(), gate.Options{Dir: dir, NoTranscript: true, Allow: []verdict.Code{"uncommitted:*.log"}})
	if err != nil {
		panic(err)
	}
	for _, reason := range r.Reasons() {
		fmt.Println(reason.Summary, reason.WaivedBy)
	}
	// Output:
	// 1 uncommitted file []
	// 2 uncommitted files [--allow uncommitted:*.log]
}

// A transcript verifies when its checkout is long gone.
func ExampleVerify() {
	dir := checkoutWith("draft.txt")
	var recorded bytes.Buffer
	if _, err := gate.Check(context.Background(), gate.Options{Dir: dir, TranscriptTo: &recorded}); err != nil {
		panic(err)
	}
	os.RemoveAll(dir)

	t, err := transcripts.Read(&recorded)
	if err != nil {
		panic(err)
	}
	v := gate.Verify(context.Background(), t)
	fmt.Println(v.Status, v.Outcome)
	// Output: reproduced unconverged
}
