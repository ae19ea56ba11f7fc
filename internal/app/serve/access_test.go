package serve

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const token = "a-token-of-some-length"

// Nothing in this file opens a socket.
func TestOnlyLoopbackMayDoWithoutAToken(t *testing.T) {
	for _, c := range []struct{ address, token, want string }{
		{"127.0.0.1:0", "", ""}, {"[::1]:80", "", ""}, {"localhost:80", "", ""}, {"0.0.0.0:80", token, ""},
		{"0.0.0.0:80", "", "needs a token"}, {":80", "", "needs a token"}, {"[::]:80", "", "needs a token"},
		{"192.0.2.1:80", "", "needs a token"}, {"localhost.example:80", "", "needs a token"},
		{":80", "short", "too short"}, {"8080", "", "not HOST:PORT"}, {"127.0.0.1:99999", "", "not HOST:PORT"},
	} {
		if _, err := NewAccess(c.address, c.token); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s with the token %q: got %v, want %q", c.address, c.token, err, c.want)
		}
	}
}

func TestWhichRequestsAreAnswered(t *testing.T) {
	local, _ := NewAccess("127.0.0.1:80", "")
	open, _ := NewAccess("gate.example:80", token)
	auth := func(value string) http.Header { return http.Header{"Authorization": {value}} }
	from := func(site, dest string) http.Header {
		return http.Header{"Sec-Fetch-Site": {site}, "Sec-Fetch-Dest": {dest}}
	}
	for _, c := range []struct {
		access Access
		url    string
		header http.Header
		want   int
	}{
		{local, "http://127.0.0.1:80/", nil, 200},
		{local, "http://LocalHost:9000/", nil, 200}, // through a tunnel
		{local, "http://[::1]/", nil, 200},
		{local, "http://other.example/", nil, 403},
		{local, "http://127.0.0.1.other.example/healthz", nil, 403},
		{local, "http://192.0.2.1/", nil, 403},
		{local, "http://localhost/", from("cross-site", "image"), 403},
		{local, "http://localhost/", from("cross-site", "document"), 200},
		{local, "http://localhost/", from("same-origin", "empty"), 200},
		{open, "http://gate.example/", nil, 401},
		{open, "http://127.0.0.1/", nil, 401},
		{open, "http://gate.example/?token=" + token, nil, 401},
		{open, "http://gate.example/", auth("Bearer " + token + "x"), 401},
		{open, "http://gate.example/", auth("Bearer " + token), 200},
		{open, "http://192.0.2.1/", auth("Basic " + base64.StdEncoding.EncodeToString([]byte("me:"+token))), 200},
		{open, "http://other.example/", auth("Bearer " + token), 403},
		{open, "http://gate.example/healthz", nil, 200},
	} {
		request, response := httptest.NewRequest(http.MethodGet, c.url, nil), httptest.NewRecorder()
		request.Header = c.header
		c.access.guard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})).ServeHTTP(response, request)
		if response.Code != c.want {
			t.Errorf("%s with %v gives %d, want %d", c.url, c.header, response.Code, c.want)
		}
	}
}
