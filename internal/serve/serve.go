// Package serve answers over HTTP what check answers on the command line: a
// report for programs, and a dashboard for people.
//
// No request names a path, so it serves only what it was started on.
package serve

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"golang.org/x/net/netutil"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/discover"
)

// Config says what to serve, and to whom.
type Config struct {
	Options gate.Options
	// Recursive serves every repository under Options.Dir.
	Recursive bool
	Access    Access
	// Refresh is the least time between two loads of an open dashboard.
	Refresh time.Duration
}

// A Server is an [http.Handler].
type Server struct {
	http.Handler
	reader  *reader
	archive *archive
}

// New makes the first reading, so that bad options fail at once. Readings are
// interrupted when ctx ends.
func New(ctx context.Context, c Config) (*Server, error) {
	if c.Recursive {
		found, err := discover.Repositories(ctx, c.Options.Dir)
		if err != nil {
			return nil, err
		}
		if c.Options, err = found.KeepTranscriptsOut(c.Options); err != nil {
			return nil, err
		}
	}
	s := &Server{archive: &archive{}}
	s.reader = newReader(func() snapshot { return takeSnapshot(ctx, c, s.archive) })
	first, err := s.reader.fresh(context.WithoutCancel(ctx))
	if err = errors.Join(err, first.err); err != nil {
		return nil, err
	}
	s.Handler = c.Access.guard(s.routes())
	return s, nil
}

// Serve answers on the listener until ctx ends, and then finishes the requests
// under way. When it returns, no reading is running.
func (s *Server) Serve(ctx context.Context, l net.Listener) error {
	const mostConnections, grace = 1024, 3 * time.Second
	server := &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 32 << 10}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(netutil.LimitListener(l, mostConnections)) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	deadline, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	if server.Shutdown(deadline) != nil {
		_ = server.Close() // only a client that stalls is left to cut off
	}
	s.reader.wait()
	return err
}
