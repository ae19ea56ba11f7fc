//go:build unix

package rescue

import "syscall"

// openFlags keep a file that was just replaced by a pipe or a symlink from being read.
const openFlags = syscall.O_NONBLOCK | syscall.O_NOFOLLOW

const hasExecutableBit = true
