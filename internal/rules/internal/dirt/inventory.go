package dirt

import (
	"slices"
	"strings"

	"github.com/converge-gate/converge-gate/internal/format/listing"
	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/finding"
)

// judgeMounts reports the mount points among what is not tracked. None is disposable,
// whatever its name: its files live elsewhere, and may be the only ones there.
func (s *sweep) judgeMounts() {
	for _, mount := range s.mounts.Value {
		rel := mount.Text
		// One that another has since covered is out of reach, and one in another site is that site's.
		if mount.Kind == listing.Absent || mount.Kind == listing.Denied || s.forest.Holder(s.abs(rel)) != s.site {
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

// takeInventory completes the lists of what removing the tree may do with its files.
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
