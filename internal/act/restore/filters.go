package restore

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/git"
)

// drivers has each filter driver of the config, with the commands by which it changes a file on checkout.
type drivers map[string]string

func readDrivers(ctx context.Context, repo git.Repository) (drivers, error) {
	out, err := textOrNone(ctx, repo, git.Call{Op: git.ListFilterConfig})
	all := drivers{}
	for _, record := range split(out, 0) {
		key, value, _ := strings.Cut(strings.TrimPrefix(record, "filter."), "\n")
		dot := strings.LastIndexByte(key, '.')
		name, setting := key[:dot], key[dot+1:]
		if setting != "smudge" && setting != "process" {
			value = ""
		}
		all[name] += value
	}
	return all, err
}

func (d drivers) names() []string { return slices.Sorted(maps.Keys(d)) }

// groupByFilter sorts an index's files by the driver that their attributes name. The key "" has
// those that no driver changes on checkout. The key "lfs" is there even if Git LFS is not set up.
func (d drivers) groupByFilter(ctx context.Context, index git.Repository, files []entry) (map[string][]entry, error) {
	out, err := index.Text(ctx, git.Call{Op: git.ListFilters, Input: git.Records(pathsOf(files))})
	if err != nil {
		return nil, err
	}
	filterOf := map[string]string{}
	for fields := strings.Split(out, "\x00"); len(fields) >= 3; fields = fields[3:] {
		filterOf[fields[0]] = fields[2]
	}
	groups := map[string][]entry{}
	for _, file := range files {
		name := filterOf[file.path]
		if !file.isRegular() || d[name] == "" && name != lfsDriver {
			name = ""
		}
		groups[name] = append(groups[name], file)
	}
	return groups, nil
}
