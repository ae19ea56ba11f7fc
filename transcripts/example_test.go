package transcripts_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/converge-gate/converge-gate/probe"
	"github.com/converge-gate/converge-gate/report"
	"github.com/converge-gate/converge-gate/transcripts"
)

// recordOneQuestion writes the smallest of transcripts. Package gate does the same around a whole reading.
func recordOneQuestion() []byte {
	var file bytes.Buffer
	recorder := transcripts.NewRecorder(probe.AskerFunc(func(context.Context, []probe.Question) []probe.Answer {
		return []probe.Answer{{State: probe.Answered, Stdout: "= 86400\x00.\x00"}}
	}))
	recorder.Start(&file, transcripts.Run{Command: report.CheckCommand})
	recorder.Ask(context.Background(), []probe.Question{{Op: probe.Clock, Site: "."}})
	if _, err := recorder.Finish(report.Report{Outcome: report.Unknown}); err != nil {
		panic(err)
	}
	return file.Bytes()
}

func ExampleRead() {
	t, err := transcripts.Read(bytes.NewReader(recordOneQuestion()))
	if err != nil {
		panic(err)
	}
	for _, p := range t.Probes {
		fmt.Println(p.Question.Op, p.Answer.State)
	}
	fmt.Println(t.Run.Command, t.Report().Outcome)
	// Output:
	// clock answered
	// check unknown
}

// Each line holds the hash of the one before it, so an edit shows.
func ExampleRead_edited() {
	edited := bytes.Replace(recordOneQuestion(), []byte(`"check"`), []byte(`"removable"`), 1)
	_, err := transcripts.Read(bytes.NewReader(edited))
	fmt.Println(errors.Is(err, transcripts.ErrDamaged))
	// Output: true
}
