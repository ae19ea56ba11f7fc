//go:build unix

package clean

import "golang.org/x/sys/unix"

// changeTime returns the time that no program can set back.
func changeTime(name string) (int64, error) {
	var stat unix.Stat_t
	err := unix.Lstat(name, &stat)
	return stat.Ctim.Nano(), err
}
