package trash

import (
	"io/fs"

	"golang.org/x/sys/windows"
)

const errOtherFileSystem = windows.ERROR_NOT_SAME_DEVICE

// copyOwner leaves a copy to inherit from its directory.
func copyOwner(string, fs.FileInfo) {}
