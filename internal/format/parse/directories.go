package parse

import (
	"path"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
)

// A Directory is one directory in the answer to an explore question, with its entries.
type Directory struct {
	listing.Record
	// Entries include the directory in their paths: an entry of src is src/main.go, and not main.go.
	Entries []listing.Record
}

// Names returns the names of the entries.
func (d Directory) Names() []string {
	names := make([]string, len(d.Entries))
	for i, entry := range d.Entries {
		names[i] = path.Base(entry.Text)
	}
	return names
}

// Directories returns a parser for the answer to an explore question. The parser fails if one of the
// directories in asked is missing from the answer.
func Directories(asked []string) func(string) ([]Directory, error) {
	return func(s string) ([]Directory, error) {
		records, err := listing.Parse(s)
		if err != nil {
			return nil, err
		}
		var dirs []Directory
		listed, budget, first := map[string]bool{}, budgetFor(s), 0
		for i, r := range records {
			if !budget.spend(r.Text) {
				return nil, errTangled
			}
			switch r.Kind {
			case listing.Opened, listing.Cache, listing.Repo, listing.Junction, listing.Denied:
				dirs, first = append(dirs, Directory{Record: r}), i+1
				listed[r.Text] = true
			default:
				if len(dirs) == 0 || !isEntryOf(dirs[len(dirs)-1].Text, r.Text) {
					return nil, malformed(r.Text)
				}
				dirs[len(dirs)-1].Entries = records[first : i+1]
			}
		}
		for _, dir := range asked {
			if !listed[dir] {
				return nil, errCutOff
			}
		}
		return dirs, nil
	}
}

func isEntryOf(dir, entry string) bool {
	slash := strings.LastIndexByte(entry, '/')
	if slash < 0 {
		return dir == "."
	}
	return entry[:slash] == dir
}

// Letters returns a parser for a listing whose only record has n letters, one for each item that was asked about.
func Letters(n int) func(string) (string, error) {
	return func(s string) (string, error) {
		record, err := One(s)
		if err != nil || len(record.Text) != n {
			return "", errCutOff
		}
		return record.Text, nil
	}
}
