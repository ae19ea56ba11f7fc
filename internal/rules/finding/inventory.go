package finding

// An Inventory sorts the files of one working tree that git does not track, and
// that are no uncommitted work, by what removing the tree may do with them.
// Its paths are raw, sorted, and start at the top of the tree. It is whole only
// after a deep reading in which every question was answered.
type Inventory struct {
	// Output are the directories that the built-in rules, or a flag, call disposable.
	Output []Output
	// Litter are the single files and symlinks that are disposable and hold nothing.
	Litter []string
	// Spares are no reason to keep the tree, but no command is known to make them
	// again: compiled files outside any output, copies of the main working tree's
	// files, what only a config file calls disposable, and a nested clone's .git.
	// A path that ends in a slash stands for all that is under it.
	Spares []string
	// Leftovers are the ignored files that a finding reports, each by its own name.
	Leftovers []string
	// Mounts are the mount points in the tree. Nothing at or under one is in Output or Litter.
	Mounts []string
}

// An Output is a disposable directory.
type Output struct {
	Dir string
	// Command makes it again, when run in its parent. It is empty if none is known.
	Command string
	// Keep are the paths under it that are not disposable: tracked placeholders,
	// leftovers, files that are not ignored, other sites and mount points.
	Keep []string
}
