package serve

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
)

// TokenVariable names the variable that holds the token. A flag would show it to every process.
const TokenVariable = "CONVERGE_GATE_TOKEN"

const shortestToken = 16

// Access says which requests are answered. The zero Access answers those that
// name loopback as their host, with no token.
type Access struct {
	token string
	// open is set beyond loopback, and names are then the machine's.
	open  bool
	names []string
}

// NewAccess returns the rules for a server on address. Only loopback may do without a token.
func NewAccess(address, token string) (Access, error) {
	host, port, err := net.SplitHostPort(address)
	if _, badPort := strconv.ParseUint(port, 10, 16); err != nil || badPort != nil {
		return Access{}, fmt.Errorf("--listen: %q is not HOST:PORT, such as 127.0.0.1:7337", address)
	}
	a := Access{token: token, open: !loopback(host)}
	switch {
	case a.open && token == "":
		return Access{}, fmt.Errorf("--listen: %s is not a loopback address, so it needs a token: set %s", address, TokenVariable)
	case token != "" && len(token) < shortestToken:
		return Access{}, fmt.Errorf("%s is too short: use at least %d characters", TokenVariable, shortestToken)
	case a.open:
		machine, _ := os.Hostname() // without it, the addresses still work
		a.names = []string{strings.ToLower(host), strings.ToLower(machine), strings.ToLower(machine) + ".local"}
	}
	return a, nil
}

func loopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// knows refuses other names, which a web page could point at this machine to read its answers.
func (a Access) knows(hostHeader string) bool {
	host := strings.ToLower((&url.URL{Host: hostHeader}).Hostname())
	_, notIP := netip.ParseAddr(host)
	return loopback(host) || a.open && host != "" && (notIP == nil || slices.Contains(a.names, host))
}

// admits takes the token as a bearer token, or from a browser as the password.
func (a Access) admits(r *http.Request) bool {
	_, given, basic := r.BasicAuth()
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); !basic && strings.EqualFold(scheme, "Bearer") {
		given = token
	}
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(a.token))
	return a.token == "" || subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

func (a Access) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Cache-Control", "no-store")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Content-Security-Policy", "frame-ancestors 'none'")
		h.Set("Referrer-Policy", "no-referrer")
		switch from := r.Header.Get("Sec-Fetch-Site"); {
		case !a.knows(r.Host):
			http.Error(w, "the Host header does not name this server: use its address", http.StatusForbidden)
		case strings.HasSuffix(from, "-site") && r.Header.Get("Sec-Fetch-Dest") != "document":
			http.Error(w, "another site may link here, but not make requests", http.StatusForbidden)
		case r.URL.Path != "/healthz" && !a.admits(r):
			h.Set("WWW-Authenticate", `Basic realm="converge-gate", charset="UTF-8"`)
			http.Error(w, "send the token as a bearer token, or as the password with any user name", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
