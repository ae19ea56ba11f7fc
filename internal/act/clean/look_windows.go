package clean

// changeTime is the same for all files here, so only sizes and modification times tell of a change.
func changeTime(string) (int64, error) { return 0, nil }
