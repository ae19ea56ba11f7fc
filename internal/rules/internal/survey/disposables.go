package survey

import (
	"cmp"
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/words"
)

// NoteUnusedDisposables tells the user about each value of --disposable that had no effect.
// A value in a config file may name output that is not built yet. So it gets a note only
// if it nearly matched, as when it names a directory that exists but is not ignored.
func (s *Result) NoteUnusedDisposables() {
	options := s.Options.Files
	for _, value := range slices.Compact(slices.Sorted(slices.Values(options.Disposable))) {
		use := s.useOf(value)
		note := words.Line(dirt.DisposableFlags([]string{value})) + " matches nothing"
		switch {
		case use.Matched:
		case use.Miss != "":
			s.Options.Note(note + ": " + words.Line(use.Miss))
		case slices.Contains(options.ByFlag, value):
			s.Options.Note(note + " that is ignored in the working trees that were read")
		}
	}
}

// useOf says what one value of --disposable matched in any working tree or submodule.
func (s *Result) useOf(value string) dirt.Use {
	var all dirt.Use
	if s.Forest == nil {
		return all
	}
	add := func(use dirt.Use) {
		all = dirt.Use{Matched: all.Matched || use.Matched, Miss: cmp.Or(all.Miss, use.Miss)}
	}
	for _, site := range s.Forest.Sites {
		add(s.Files[site].Uses[value])
		for _, sub := range s.Submodules[site] {
			add(sub.useOf(value))
		}
	}
	return all
}
