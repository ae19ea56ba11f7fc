package secret

import (
	"strings"
	"testing"
)

func TestWhatLooksLikeSource(t *testing.T) {
	project := NewProject([]string{
		"package.json", "src/app.ts", "testdata/a.json", "web/package.json", "tool/a.json", "bin/run", ".github/workflows/ci.yml", "docs/.keep",
	}, []string{"tool/go.mod"})
	for _, c := range []struct {
		name, content string
		want          bool
	}{
		{"src/login.ts", "x", true},
		{"NOTES.md", "x", true},
		{"new/deep/a.PY", "", true},
		{"Makefile", "x", true},
		{"deploy", "#!/bin/sh\n", true},
		{"testdata/b.json", "{}", true},
		{".github/workflows/release.yml", "x", true},
		{"big.py", strings.Repeat("x", LargestSource), true},

		{"big.py", strings.Repeat("x", LargestSource+1), false},
		{"src/video.ts", "\x00", false},
		{"src/latin.ts", "\xff\xfe", false},
		{"token.json", "{}", false},
		{"web/token.json", "{}", false},
		{"tool/token.json", "{}", false},
		{"testdata/more/b.json", "{}", false},
		{"testdata/dump.sql", "x", false},
		{"bin/kubeconfig", "x", false},
		{"notes.txt", "x", false},
		{"#.env#", "x", false},
		{".hidden.py", "x", false},
		{"docs/.more.keep", "x", false},
		{".conda/lib/os.py", "x", false},
		{"src/.cache/a.ts", "x", false},
	} {
		if why := project.NotSource(c.name, TextOf([]byte(c.content))); (why == "") != c.want {
			t.Errorf("%s: got %q, want source to be %v", c.name, why, c.want)
		}
	}
}

func TestWhatIsEncrypted(t *testing.T) {
	for content, want := range map[string]bool{
		"$ANSIBLE_VAULT;1.1;AES256\n3132\n":                    true,
		"key: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  3132\n": true,
		"sops:\n  mac: ENC[AES256_GCM,data:abc,type:str]\n":    true,
		`{"sops": {"mac": "ENC[AES256_GCM,data:abc]"}}`:        true,
		"sops_mac=ENC[AES256_GCM,data:abc]\n":                  true,
		"A vault starts with $ANSIBLE_VAULT;1.1.\n":            false,
		"key: value\n": false,
	} {
		if got := IsEncrypted([]byte(content)); got != want {
			t.Errorf("%q: got %v", content, got)
		}
	}
	got := Ciphertext([]byte("a: !vault |\n  $ANSIBLE_VAULT;1.1;AES256\n  3132\nb: cafe\n"))
	if !strings.Contains(got, "3132") || strings.Contains(got, "b") {
		t.Errorf("the ciphertext is %q", got)
	}
}
