package serve

import (
	"context"
	"sync/atomic"
)

// A reader makes one reading at a time, and shares it among all who waited for it.
type reader struct {
	read func() snapshot
	// turn is a lock that a request can give up waiting for.
	turn    chan struct{}
	started atomic.Int64
	last    snapshot
}

func newReader(read func() snapshot) *reader {
	return &reader{read: read, turn: make(chan struct{}, 1)}
}

// fresh returns a reading that began after the call did. Joining one that is
// already under way could miss the file that the caller has just written.
func (r *reader) fresh(ctx context.Context) (snapshot, error) {
	before := r.started.Load()
	select {
	case r.turn <- struct{}{}:
	case <-ctx.Done():
		return snapshot{}, ctx.Err()
	}
	defer func() { <-r.turn }()
	if r.started.Load() == before {
		r.started.Add(1)
		r.last = snapshot{err: context.Canceled} // what the others get, should the reading panic
		r.last = r.read()
	}
	return r.last, nil
}

// takeTurn waits for the reading under way, if any, and lets no other start until release is called.
func (r *reader) takeTurn() (release func()) {
	r.turn <- struct{}{}
	return func() { <-r.turn }
}

// wait returns when the reading under way, if any, has ended.
func (r *reader) wait() {
	release := r.takeTurn()
	release()
}
