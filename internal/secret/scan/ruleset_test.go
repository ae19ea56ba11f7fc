package scan

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// This fails when a newer gitleaks has rules that the scanner would apply wrongly.
func TestEveryRuleOfGitleaksIsUnderstood(t *testing.T) {
	var builtIn struct {
		Title, MinVersion string
		Allowlist         map[string]any // not used
		Rules             []struct {
			ID, Description, Path, Regex string
			Keywords                     []string
			SecretGroup                  int
			Entropy                      float64
			Allowlists                   []struct {
				Description, Condition, RegexTarget string
				Regexes, StopWords, Paths           []string
			}
		}
	}
	if err := toml.NewDecoder(strings.NewReader(config.DefaultConfig)).DisallowUnknownFields().Decode(&builtIn); err != nil {
		t.Fatal(err)
	}
	var ids []string
	for _, r := range builtIn.Rules {
		ids = append(ids, r.ID)
		keywords := strings.Join(r.Keywords, "")
		if r.Regex != "" && (keywords == "" || keywords != strings.ToLower(keywords)) {
			t.Errorf("%s has the keywords %q, so it would never be tried", r.ID, r.Keywords)
		}
		expressions := []string{r.Regex, r.Path}
		for _, a := range r.Allowlists {
			expressions = append(expressions, a.Regexes...)
			if a.Condition != "" && len(a.Paths) == 0 {
				t.Errorf("%s has an allowlist with the condition %s", r.ID, a.Condition)
			}
		}
		for _, expression := range expressions {
			if _, err := regexp.Compile(expression); err != nil {
				t.Errorf("%s: %v", r.ID, err)
			}
		}
	}
	for id := range reaches {
		if !slices.Contains(ids, id) {
			t.Errorf("gitleaks has no rule %s", id)
		}
	}
}

func BenchmarkLoadRules(b *testing.B) {
	for b.Loop() {
		loadRules()
	}
}

func BenchmarkContent(b *testing.B) {
	source, err := os.ReadFile("rule.go")
	if err != nil {
		b.Fatal(err)
	}
	m := newMaker()
	var checksums strings.Builder
	for checksums.Len() < piece {
		checksums.WriteString("  resolution: {integrity: sha512-" + m.mixed(86) + "==}\n  engines: {node: '>=18'}\n")
	}
	binary := make([]byte, piece)
	for i := range binary {
		binary[i] = byte(m.Uint32())
	}
	for _, file := range []struct{ name, text string }{
		{"source.go", strings.Repeat(string(source), piece/len(source))},
		{"pnpm-lock.yaml", checksums.String()},
		{"binary", string(binary)},
		{"picture.svg", "data:image/png;base64," + m.mixed(piece)},
	} {
		b.Run(file.name, func(b *testing.B) {
			b.SetBytes(int64(len(file.text)))
			for b.Loop() {
				scanText(b, file.name, file.text)
			}
		})
	}
}
