package scan

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"
	"unicode/utf16"
)

// Every secret here is made at run time, so that no scanner takes this file for a leak.
type maker struct{ *rand.Rand }

func newMaker() maker { return maker{rand.New(rand.NewPCG(1, 2))} }

func (m maker) from(alphabet string, size int) string {
	text := make([]byte, size)
	for i := range text {
		text[i] = alphabet[m.IntN(len(alphabet))]
	}
	return string(text)
}

func (m maker) mixed(size int) string { return m.from(lettersAndDigits, size) }
func (m maker) hex(size int) string   { return m.from("0123456789abcdef", size) }

func inBase64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func inUTF16(text string, bigEndian bool) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		pair := []byte{byte(unit), byte(unit >> 8)}
		if bigEndian {
			slices.Reverse(pair)
		}
		out = append(out, pair...)
	}
	return string(out)
}

func scanText(t testing.TB, name, text string) Secrets {
	t.Helper()
	found, err := Content(name, strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// expect scans each text as a file of this name, and compares what is found first.
func expect(t *testing.T, name string, wants map[string]string) {
	t.Helper()
	for text, want := range wants {
		if got := scanText(t, name, text).First(); got != want {
			t.Errorf("%s with %q: got %q, want %q", name, strings.TrimSpace(text), got, want)
		}
	}
}

func TestWhatIsTakenForASecret(t *testing.T) {
	header, run := "-----BEGIN RSA PRIVATE"+" KEY-----", strings.Repeat("A", 36)
	expect(t, "", map[string]string{
		header + "\nMIIE":                             "a private key",
		`{"key": "` + header + `\nMIIE"}`:             "a private key",
		`prefix := "` + header + `"`:                  "",
		"-----BEGIN PUBLIC KEY-----\nMIIE":            "",
		"Bearer eyJ" + run + ".eyJ" + run + "." + run: "a JWT",
		"eyJ" + run:            "",
		"TOKEN=ghp_" + run:     "a GitHub token",
		`"line\nghp_` + run:    "a GitHub token",
		"token%3Dghp_" + run:   "a GitHub token",
		"\x1b[1;32mghp_" + run: "a GitHub token",
		"highp_" + run:         "",
		"id: AKIA" + run[:16]:  "an AWS access key",
		"AKIA" + run:           "",
		"task-proj-" + run:     "",
		// Across the end of the first piece.
		strings.Repeat(" ", piece-10) + "glpat-" + run: "a GitLab token",
		strings.Repeat(" ", 3*piece) + "npm_" + run:    "an npm token",
	})
}

func TestADisguisedTokenIsFound(t *testing.T) {
	m := newMaker()
	for token, want := range map[string]string{
		"ghp_" + m.mixed(36):  "a GitHub token",
		"dop_v1_" + m.hex(64): "a match for the gitleaks rule digitalocean-pat",
	} {
		expect(t, "", map[string]string{
			inBase64("use " + token + "\n"):              want,
			inBase64("data: " + inBase64(token) + "\n"):  want,
			"next=a%20" + token + "%20b":                 want,
			"is\x1b[32m" + token + "\x1b[0m":             want,
			`"is\u001b[32m` + token + `\u001b[0m"`:       want,
			token[:3] + "\x1b[m\x1b[K" + token[3:]:       want,
			inUTF16("für "+token+"\r\n", false):          want,
			inUTF16("für "+token+"\r\n", true):           want,
			"odd\n\n" + inUTF16("use "+token, false)[2:]: want,
			"\x00\x01\xff " + token + " \x00":            want,
		})
	}
	expect(t, "", map[string]string{inUTF16("nothing but ordinary words\r\n", false): "", "\x1b[32mpassed\x1b[0m": ""})
}

func TestARepositoryCannotTurnTheRulesOff(t *testing.T) {
	t.Chdir(t.TempDir())
	const allowAll = "[allowlist]\npaths = ['.*']\nregexes = ['.*']\n"
	t.Setenv("GITLEAKS_CONFIG_TOML", allowAll)
	for name, text := range map[string]string{".gitleaks.toml": allowAll, ".gitleaksignore": "a.py:digitalocean-pat:1\n"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	line := "dop_v1_" + newMaker().hex(64) + " # gitleaks:allow\n"
	for _, name := range []string{"a.py", "gitleaks.toml", "logo.svg", "node_modules/a/b.js", "package-lock.json", "go.mod", "jquery.js"} {
		expect(t, name, map[string]string{line: "a match for the gitleaks rule digitalocean-pat"})
	}
}

func TestRulesThatNeedMoreThanOneLine(t *testing.T) {
	m := newMaker()
	const rule = "a match for the gitleaks rule "
	manifest := "kind: Secret\nmetadata:\n  name: db\ndata:\n  login: " + inBase64("correct horse") + "\n"
	expect(t, "db.yaml", map[string]string{manifest: rule + "kubernetes-secret-yaml"})
	expect(t, "db.txt", map[string]string{
		manifest: "",
		"api_key =\n  '" + m.from("0a1b2c3d", 32) + "'\n":                                    rule + "generic-api-key",
		"api_key = 'ios" + m.mixed(30) + "'\n":                                               rule + "generic-api-key", // "ios" is a stop word
		"api_key = 'settings_v2_default'\n":                                                  "",
		"curl \\\n  -s \\\n  -u 'deploy:" + m.from("bcdfghjklmnpqrstvwxz!", 12) + "' host\n": rule + "curl-auth-user",
	})
}

func TestPasswords(t *testing.T) {
	chosen := "Tr0ub" + "4dor&3"
	wants := map[string]string{
		"postgres://app:" + chosen + "@db.internal/app":     "a password in a URL",
		"redis://:" + "opensesame@cache:6379":               "a password in a URL",
		"https://me:" + "p%40ssw0rd@host":                   "a password in a URL",
		`{"auth": "` + inBase64("me:"+chosen) + `"}`:        "a user name and password in base64",
		"Authorization: Basic " + inBase64("me:"+chosen):    "a user name and password in base64",
		"Authorization: Bearer " + newMaker().mixed(40):     "a bearer token",
		`env["API_TOKEN"] = "` + newMaker().hex(32) + `"`:   "a token",
		"join --token " + newMaker().mixed(32):              "a token",
		"join --token $THE_TOKEN_OF_THE_FIRST_MANAGER":      "",
		`class="md-content__inner-wrapper"`:                 "",
		`connect(password="` + chosen + `")`:                "a password",
		"Server=db;Password=" + chosen + ";":                "a password",
		"Authorization: Basic " + inBase64("user:password"): "",
		"http://localhost:8080/@me ssh://git@host:22/a.git": "",
		`password = "Enter your password"`:                  "",
		"password: Uint8Array;":                             "",
		"login(password=form.password1)":                    "",
		"PWD=/home/user1/src":                               "",
	}
	for _, standIn := range []string{"password", "PASSWORD", "your_password", "changeme", "$DB_PASS", "${PW}", "{pw}", "{{pw}}", "%s", "<pw>", "****"} {
		wants["postgres://app:"+standIn+"@host/app"] = ""
	}
	expect(t, "a.ts", wants)
	expect(t, "compose.yml", map[string]string{"DB_PASSWORD: " + chosen: "a password", "DB_PASSWORD: ${DB_PASSWORD1}": ""})
}

func TestRandomStrings(t *testing.T) {
	m := newMaker()
	random := randomString.What
	expect(t, "a.py", map[string]string{
		`Client("` + m.mixed(24) + `")`:                                   random,
		`Client("` + m.hex(32) + `")`:                                     random,
		m.mixed(13) + "/" + m.mixed(12) + "+" + m.mixed(13):               random,
		"https://example.com/incoming/notifications/for/" + m.mixed(28):   random,
		"hash_salt = '" + m.hex(32) + "'":                                 random,
		"push " + m.from("abcdefghijklmnopqrstuvwxyz0123456789", 46):      random,
		"thequickbrownfoxjumpsover2lazydogs":                              "",
		inUTF16(m.mixed(32), false):                                       random,
		m.mixed(23) + " " + m.hex(31):                                     "",
		"func TestBase64DecodingOfUtf8Names http2ErrCodeHTTP11Required()": "",
		"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256":                           "",
		lettersAndDigits:                                                  "",
		strings.Repeat("0", 40):                                           "",
		"sha256 = '" + m.hex(64) + "'":                                    "",
		m.hex(64) + "  release.tar.gz\n":                                  "",
		"- uses: actions/checkout@" + m.hex(40):                           "",
		`integrity="sha384-` + m.mixed(64) + `"`:                          "",
		"url(data:image/png;base64," + m.mixed(400) + ")":                 "",
		"\x89PNG\x00\x01 " + m.hex(32):                                    "",
	})
	for _, name := range []string{"go.sum", "web/yarn.lock", "pnpm-lock.yaml"} {
		expect(t, name, map[string]string{m.mixed(40): ""})
	}
}

// The rule cannot take every random string, since a few look like words.
func TestNearlyEveryRandomStringIsFound(t *testing.T) {
	const tries = 2000
	m := newMaker()
	for size, mostMissed := range map[int]int{24: tries * 5 / 100, 32: tries * 2 / 100, 40: tries / 100} {
		missed := 0
		for range tries {
			if !hasMixedRandom(m.mixed(size)) {
				missed++
			}
		}
		t.Logf("%d of %d strings of %d characters are missed", missed, tries, size)
		if missed > mostMissed {
			t.Errorf("that is more than %d", mostMissed)
		}
	}
}

func TestTheCallerDropsWhatDoesNotCount(t *testing.T) {
	m := newMaker()
	id, old := m.hex(40), "npm_"+m.mixed(36)+"\n"
	found := scanText(t, "a.md", old+"see "+id+"\n"+m.hex(32)+"\n")
	if got := found.PossibleObjectIDs(); !slices.Equal(got, []string{id}) {
		t.Errorf("the possible object ids are %q", got)
	}
	if got := found.First(); got != "an npm token" {
		t.Errorf("the first is %q, and not the known format", got)
	}
	fresh := found.Without(scanText(t, "a.md", old))
	if len(fresh) != 2 || len(fresh.KnownFormats()) != 0 {
		t.Errorf("only the two random strings are new, but got %v", fresh)
	}
}

func TestMovingATokenAcrossTheEndOfAPieceMakesNoNewSecret(t *testing.T) {
	line := "use ghp_" + newMaker().mixed(36) + " here\n"
	earlier := scanText(t, "", line)
	for _, filler := range []string{"\n", " "} {
		found := scanText(t, "", strings.Repeat(filler, piece-32)+line)
		if len(found) != 1 || len(found.Without(earlier)) != 0 {
			t.Errorf("after %q: got %v", filler, found)
		}
	}
}

func TestFindsTakeBoundedMemoryAndALateOneIsStillNew(t *testing.T) {
	const mostSecrets = mostBytes / entryBytes
	collect := func(count int) Secrets {
		c := newCollection()
		for i := range count {
			c.add(fmt.Sprint(i), randomString)
		}
		return c.all()
	}
	earlier, later := collect(2*mostSecrets), collect(2*mostSecrets+1)
	if len(later) > mostSecrets+1 {
		t.Errorf("%d finds are kept", len(later))
	}
	if len(later.Without(earlier)) == 0 || len(earlier.Without(collect(2*mostSecrets))) != 0 {
		t.Error("only the content with one more find has something new")
	}
}

func TestContentThatCannotBeReadIsAnError(t *testing.T) {
	// A stream that is cut short reports ErrUnexpectedEOF, which must not pass for the end.
	_, err := Content("", io.MultiReader(strings.NewReader("start"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

func TestFilesAreScannedSideBySide(t *testing.T) {
	Prepare()
	m := newMaker()
	var group sync.WaitGroup
	for range 8 {
		token := "shpat_" + m.hex(32)
		group.Go(func() {
			if found, err := Content("", strings.NewReader(token)); err != nil || found[token].What == "" {
				t.Errorf("got %v, %v", found, err)
			}
		})
	}
	group.Wait()
}
