package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/converge-gate/converge-gate/internal/test/corpus"
	"github.com/converge-gate/converge-gate/transcripts"
)

// writeSample keeps a few transcripts of a corpus that together have every trait of the whole.
func writeSample(dir, out string) error {
	byName, err := corpus.Read(dir)
	if err != nil {
		return err
	}
	// missing has, for each transcript, those of its traits that the sample still lacks.
	missing := map[string]map[string]bool{}
	for name, text := range byName {
		if missing[name], err = traits(name, text); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	names, sample := slices.Sorted(maps.Keys(byName)), map[string][]byte{}
	for {
		// Take the transcript that adds the most traits for its size.
		best, bestGain := "", 0.0
		for _, name := range names {
			if gain := float64(len(missing[name])) / float64(len(byName[name])); gain > bestGain {
				best, bestGain = name, gain
			}
		}
		if best == "" {
			break
		}
		sample[best] = byName[best]
		for _, trait := range slices.Collect(maps.Keys(missing[best])) {
			for _, others := range missing {
				delete(others, trait)
			}
		}
	}
	if len(sample) == 0 {
		return fmt.Errorf("%s has no transcripts", dir)
	}
	return corpus.Write(out, sample)
}

var (
	lastNumber = regexp.MustCompile(`-\d+\.jsonl$`)
	archiveOf  = regexp.MustCompile(`^[^:]*`)
	// reportKey matches a key of a report, together with its value if that is one of a few words.
	reportKey = regexp.MustCompile(`"(code|kind|tag|disposition|outcome|command)":"[\w-]*"|"\w+":`)
)

// traits names what a transcript is an example of: its archive, its kind of run, each op and each
// state of an answer, and each key and code of its report.
func traits(name string, text []byte) (map[string]bool, error) {
	t, err := transcripts.Read(bytes.NewReader(text))
	if err != nil {
		return nil, err
	}
	all := map[string]bool{
		"archive " + archiveOf.FindString(name):                   true,
		"run " + lastNumber.ReplaceAllString(path.Base(name), ""): true,
	}
	for _, p := range t.Probes {
		all["op "+string(p.Question.Op)] = true
		all["state "+string(p.Answer.State)] = true
	}
	recorded, err := json.Marshal(t.Report())
	for _, key := range reportKey.FindAll(recorded, -1) {
		all[string(key)] = true
	}
	return all, err
}
