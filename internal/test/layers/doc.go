// Package layers has no code. Its tests hold the other packages to the
// architecture: who may import whom, and who may touch the machine.
package layers
