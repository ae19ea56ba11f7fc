package parse

import (
	"path"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
)

// A Directory is one heading of an explore question's answer, with its entries.
type Directory struct {
	listing.Record
	// Entries have whole paths, as the heading does.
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

// Directories parses the answer to an explore question, which must have each directory that was asked about.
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

// Letters parses a listing of one value that has a letter for each of n items.
func Letters(n int) func(string) (string, error) {
	return func(s string) (string, error) {
		record, err := One(s)
		if err != nil || len(record.Text) != n {
			return "", errCutOff
		}
		return record.Text, nil
	}
}
