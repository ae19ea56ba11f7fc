//go:build unix

package disk

import "syscall"

const openFlags = syscall.O_NONBLOCK | syscall.O_NOFOLLOW
