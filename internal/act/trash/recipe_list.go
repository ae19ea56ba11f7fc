package trash

// A list of recipes has a record for each, which ends in a NUL. docs/formats.md describes it.
//
//	0 blob 644:1000:1000 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 keys/README
//	0 dir 700:1000:1000 - keys

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/converge-gate/converge-gate/internal/lazy"
)

// noObject stands for the object of a directory.
const noObject = "-"

// specialBits has the number by which chmod knows each bit that Go numbers otherwise.
var specialBits = map[fs.FileMode]uint64{fs.ModeSetuid: 0o4000, fs.ModeSetgid: 0o2000, fs.ModeSticky: 0o1000}

func (e *Entry) writeRecipes(i int, recipes []recipe) error {
	return e.record(e.part(i, provedFile), encodeRecipes(recipes))
}

func encodeRecipes(recipes []recipe) (list []byte) {
	for _, r := range recipes {
		perm := uint64(r.perm.Perm())
		for bit, number := range specialBits {
			if r.perm&bit != 0 {
				perm |= number
			}
		}
		list = fmt.Appendf(list, "%d %s %03o", r.tree, r.form, perm)
		if r.owner != unknownOwner {
			list = fmt.Appendf(list, ":%d:%d", r.owner.user, r.owner.group)
		}
		list = fmt.Appendf(list, " %s %s\x00", r.object, r.path)
	}
	return list
}

// readRecipes reads one of a worktree's lists. One that is not there is empty.
func (e *Entry) readRecipes(i int, list string) (recipes []recipe, err error) {
	data, err := os.ReadFile(e.part(i, list))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for record := range strings.FieldsFuncSeq(string(data), func(r rune) bool { return r == 0 }) {
		r, ok := decodeRecipe(record)
		if !ok || r.tree >= len(e.Worktrees[i].Trees) {
			return nil, fmt.Errorf("%s is damaged", e.part(i, list))
		}
		recipes = append(recipes, r)
	}
	return recipes, err
}

var recipeRecord = lazy.Regexp(`^(\d{1,9}) (blob|crlf|link|lfs|dir) ([0-7]{3,4})(?::(\d{1,10}):(\d{1,10}))? ([0-9a-f]+|-) `)

func decodeRecipe(record string) (r recipe, ok bool) {
	fields := recipeRecord().FindStringSubmatch(record)
	if fields == nil {
		return r, false
	}
	r = recipe{form: form(fields[2]), owner: unknownOwner, object: fields[6], path: record[len(fields[0]):]}
	r.tree, _ = strconv.Atoi(fields[1]) // the pattern lets only numbers through
	perm, _ := strconv.ParseUint(fields[3], 8, 32)
	r.perm = fs.FileMode(perm).Perm()
	for bit, number := range specialBits {
		if perm&number != 0 {
			r.perm |= bit
		}
	}
	if fields[4] != "" {
		r.owner.user, _ = strconv.Atoi(fields[4])
		r.owner.group, _ = strconv.Atoi(fields[5])
	}
	return r, r.form == asDir || len(r.object) == 40 || len(r.object) == 64
}
