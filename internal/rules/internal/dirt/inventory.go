package dirt

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
)

// judgeMounts adds the tree's mount points to the inventory, and reports those that are ignored
// files or directories with no tracked file. A mount point is never disposable, even if it is named
// node_modules: removing the tree would delete files that live elsewhere.
func (s *sweep) judgeMounts() {
	for _, mount := range s.mounts.Value {
		rel := mount.Text
		// Skip a mount that a later mount has covered, since it cannot be reached. Skip a mount in
		// a nested site too, since that site reports it.
		if mount.Kind == listing.Absent || mount.Kind == listing.Denied || s.forest.SiteAround(s.abs(rel)) != s.site {
			continue
		}
		s.Inventory.Mounts = append(s.Inventory.Mounts, rel)
		c, _ := s.classOf(rel)
		untrackedDir := mount.Kind == listing.Dir && !s.index.dirs[rel] && !s.index.gitlinks[rel]
		if untrackedDir || mount.Kind == listing.File && c == ignored {
			s.found.mounts.add(finding.Item{Name: rel, State: finding.Ignored}, s.mounts.Answer)
		}
	}
}

// takeInventory completes the [finding.Inventory], which tells clean what it may delete. Nothing at
// or under a mount point is listed as output or litter. A directory that only a config file calls
// disposable goes under Spares and not under Output, since nothing shows that a command can make it
// again.
func (s *sweep) takeInventory() {
	all := &s.Inventory
	mounted := func(rel string) bool {
		return slices.ContainsFunc(all.Mounts, func(mount string) bool { return paths.Within(mount, rel) })
	}
	for _, o := range s.outputs {
		s.setAside(o.Dir)
		for _, mount := range all.Mounts {
			if paths.Within(o.Dir, mount) {
				o.keep(mount)
			}
		}
		slices.Sort(o.Keep)
		switch {
		case mounted(o.Dir):
		case o.by == byConfig:
			all.Spares = append(all.Spares, o.Dir+"/")
		default:
			all.Output = append(all.Output, o.Output)
		}
	}
	all.Litter = slices.DeleteFunc(all.Litter, mounted)
	slices.SortFunc(all.Output, func(a, b finding.Output) int { return strings.Compare(a.Dir, b.Dir) })
	slices.Sort(all.Litter)
	slices.Sort(all.Spares)
	slices.Sort(all.Leftovers)
}
