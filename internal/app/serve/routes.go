package serve

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"sync"

	"github.com/converge-gate/converge-gate/internal/reading"
	"github.com/converge-gate/converge-gate/internal/view/reporttext"
	"github.com/converge-gate/converge-gate/internal/view/transcriptpage"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/transcripts"
)

const htmlType, jsonType = "text/html; charset=utf-8", "application/json"

func (s *Server) routes() http.Handler {
	mux, pages := http.NewServeMux(), &lastPage{}
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, "text/plain; charset=utf-8", func() ([]byte, error) { return []byte("ok\n"), nil })
	})
	mux.HandleFunc("GET /{$}", s.reading(func(w http.ResponseWriter, got snapshot) { reply(w, htmlType, got.page) }))
	mux.HandleFunc("GET /api/v1/convergence", s.reading(func(w http.ResponseWriter, got snapshot) { reply(w, jsonType, got.json) }))
	mux.HandleFunc("GET /api/v1/transcripts", func(w http.ResponseWriter, _ *http.Request) {
		reply(w, jsonType, encoded(func(w io.Writer) error {
			return reporttext.JSON(w, map[string][]run{"transcripts": s.archive.recent()})
		}))
	})
	mux.HandleFunc("GET /api/v1/transcripts/{id}", s.transcript(func(w http.ResponseWriter, r *http.Request, file string) {
		w.Header().Set("Content-Type", "application/jsonl")
		w.Header().Set("Content-Disposition", `attachment; filename="`+transcripts.FileName+`"`)
		http.ServeFile(w, r, file)
	}))
	mux.HandleFunc("GET /transcripts/{id}", s.transcript(func(w http.ResponseWriter, r *http.Request, file string) {
		reply(w, htmlType, func() ([]byte, error) { return pages.of(r.Context(), file) })
	}))
	return mux
}

func (s *Server) reading(answer func(http.ResponseWriter, snapshot)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "" {
			// Ignoring ?path=… would pass off one repository's report as another's.
			http.Error(w, "this route takes no parameters: it answers for what the server was started on", http.StatusBadRequest)
			return
		}
		got, err := s.reader.fresh(r.Context())
		err = errors.Join(err, got.err)
		if err != nil {
			// A browser then comes back by itself, and has the dashboard once the cause is mended.
			w.Header().Set("Refresh", "5")
			fail(w, err)
			return
		}
		answer(w, got)
	}
}

func (s *Server) transcript(answer func(http.ResponseWriter, *http.Request, string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if file, ok := s.archive.file(r.PathValue("id")); ok {
			answer(w, r, file)
		} else {
			http.Error(w, "this server has no transcript with that id", http.StatusNotFound)
		}
	}
}

func reply(w http.ResponseWriter, contentType string, encode func() ([]byte, error)) {
	body, err := encode()
	if err != nil {
		fail(w, err)
		return
	}
	w.Header().Set("Content-Type", contentType)
	_, _ = w.Write(body) // a client that left needs no answer
}

func fail(w http.ResponseWriter, err error) {
	switch {
	case errors.Is(err, context.Canceled):
		http.Error(w, "the server is shutting down", http.StatusServiceUnavailable)
	case errors.Is(err, fs.ErrNotExist):
		http.Error(w, words.Line(err.Error()), http.StatusNotFound)
	default:
		http.Error(w, words.Line(err.Error()), http.StatusInternalServerError)
	}
}

// lastPage draws one transcript's page at a time and remembers it, which bounds
// the memory that any number of requests take.
type lastPage struct {
	mu   sync.Mutex
	file string
	page []byte
}

func (l *lastPage) of(ctx context.Context, file string) ([]byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.file == file {
		return l.page, nil
	}
	audit, err := reading.AuditFile(ctx, file, reading.Expected{})
	if err != nil {
		return nil, err
	}
	// The page of a replay that was interrupted must not be remembered.
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	page, err := encoded(transcriptpage.NewRun(audit).HTML)()
	if err != nil {
		return nil, err
	}
	l.file = file
	l.page = page
	return page, nil
}
