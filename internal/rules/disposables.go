package rules

import (
	"cmp"
	"slices"

	"github.com/converge-gate/converge-gate/internal/rules/internal/dirt"
	"github.com/converge-gate/converge-gate/internal/words"
)

// noteUnusedDisposables says why a value of --disposable had no effect. A config
// file's may be for output that is not built yet, so it gets a note only for a near miss.
func (r *reading) noteUnusedDisposables(s *survey) {
	for _, value := range slices.Compact(slices.Sorted(slices.Values(r.settings.Disposable))) {
		use := s.useOf(value)
		note := words.Line(dirt.DisposableFlags([]string{value})) + " matches nothing"
		switch {
		case use.Matched:
		case use.Miss != "":
			r.notes = append(r.notes, note+": "+words.Line(use.Miss))
		case slices.Contains(r.Flags.Disposable, value):
			r.notes = append(r.notes, note+" that is ignored in the working trees that were read")
		}
	}
}

func (s *survey) useOf(value string) dirt.Use {
	var all dirt.Use
	if s.forest == nil {
		return all
	}
	add := func(use dirt.Use) {
		all = dirt.Use{Matched: all.Matched || use.Matched, Miss: cmp.Or(all.Miss, use.Miss)}
	}
	for _, site := range s.forest.Sites {
		add(s.files[site].Uses[value])
		for _, sub := range s.submodules[site] {
			add(sub.useOf(value))
		}
	}
	return all
}
