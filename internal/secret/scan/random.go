package scan

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/converge-gate/converge-gate/internal/lazy"
)

const (
	shortestMixed = 24
	// shortestOneCase is for hexadecimal digits, and for other letters of one case with digits.
	shortestOneCase = 32
)

var randomString = Secret{What: "a random string that may be a key", Random: true}

var (
	// publicData ends the text before base64 that is a checksum, a picture or a font.
	publicData = lazy.Regexp(`(?i)(?:\bsha\d+[-:=]|\bh1:|\b(?:image|font)/[\w+.-]+(?:;base64,|": *"))$`)
	// checksumWords show that a string of one case is a checksum, or names a commit of another repository.
	checksumWords = lazy.Regexp(`(?i)sha-?\d|sha(?:sum)?\b|md5|blake\d|checksum|digest|hash|integrity|fingerprint|etag\b|commit|` +
		`\b(?:rev|revision|ref|oid)\b|\buses:|/(?:blob|tree|compare|raw|archive)/|\bgist\.|githubusercontent|/nix/store/|\.git[@#]|^[0-9a-f]+ [ *]\S+\s*$`)
	// secretWords outweigh them, as in HASH_SECRET.
	secretWords = lazy.Regexp(`(?i)(?:secret|token|passw(?:or)?d|key|salt)["']?\s*[:=]`)
	// commitInLink matches the part of a forge's link that names a commit by its id.
	commitInLink = lazy.Regexp(`/(?:blob|tree|commits?|compare|raw|archive)/[0-9a-f]{40}\b`)
)

// isLockFile knows the files in which a package manager records checksums.
func isLockFile(name string) bool {
	base := path.Base(name)
	endsIn := func(suffix string) bool { return strings.HasSuffix(base, suffix) }
	return slices.ContainsFunc([]string{
		".lock", ".lockfile", ".locked", "-lock.json", "-lock.yaml", "-lock.yml", ".lock.json", ".lock.hcl",
		"go.sum", "go.work.sum", "npm-shrinkwrap.json", "Package.resolved", "pylock.toml", "verification-metadata.xml",
	}, endsIn)
}

// randomStrings collects the strings that have no known format, and are too random to be names or words.
func (s search) randomStrings(excerpt string) {
	for line := range strings.Lines(excerpt) {
		for start, end := range runs(line, &base64Bytes) {
			word := line[start:end]
			if hasMixedRandom(word) && !isPublicData(line[max(0, start-40):start], word) && isRandomBesideCommit(word) {
				s.found.add(word, randomString)
			}
		}
		for start, end := range runs(line, &alphanumericBytes) {
			if random := oneCaseRandom(line[start:end]); random != "" && !isChecksum(line[max(0, start-margin):min(len(line), end+margin)]) {
				s.found.add(random, randomString)
			}
		}
	}
}

// isRandomBesideCommit judges what stands before and after the commit in a link. Taken as a whole,
// OWNER/REPO/blob/ID/README looks random, with the capitals of its names and the digits of the id.
func isRandomBesideCommit(word string) bool {
	return slices.ContainsFunc(commitInLink().Split(word, -1), hasMixedRandom)
}

func isPublicData(before, word string) bool {
	algorithm, _, _ := strings.Cut(word, "-") // "sha512-" is a part of the word
	return publicData().MatchString(before) || publicData().MatchString(algorithm+"-")
}

func isChecksum(line string) bool {
	return checksumWords().MatchString(line) && !secretWords().MatchString(line)
}

// isRandom says whether a text has a random string of either kind.
func isRandom(text string) bool {
	for start, end := range runs(text, &alphanumericBytes) {
		if oneCaseRandom(text[start:end]) != "" {
			return true
		}
	}
	return hasMixedRandom(text)
}

// oneCaseRandom returns the random hexadecimal digits in a word, or the word itself if it consists
// of letters of one case with digits scattered among them. Otherwise it returns "".
func oneCaseRandom(word string) string {
	if len(word) < shortestOneCase {
		return ""
	}
	for start, end := range runs(word, &hexBytes) {
		if digits := word[start:end]; len(digits) >= shortestOneCase && strings.ContainsAny(digits, "abcdefABCDEF") && !isOrderly(digits) {
			return digits
		}
	}
	const fewestNumbers = 4
	numbers := strings.FieldsFunc(word, unicode.IsLetter)
	isOneCase := word == strings.ToLower(word) || word == strings.ToUpper(word)
	if isOneCase && len(numbers) >= fewestNumbers && !isOrderly(word) {
		return word
	}
	return ""
}

// hasMixedRandom looks at the whole word, since slashes divide an AWS secret key,
// and at each of its parts, since a key may follow a long path or prefix.
func hasMixedRandom(word string) bool {
	if len(word) < shortestMixed {
		return false
	}
	for start, end := range runs(word, &alphanumericBytes) {
		if isMixedRandom(word[start:end]) {
			return true
		}
	}
	return isMixedRandom(word)
}

// isMixedRandom tells random letters and digits of mixed case from a name such as TestBase64DecodingOfUtf8Names.
// A name consists mostly of syllables, and changes between capitals, small letters and digits far less often.
func isMixedRandom(text string) bool {
	var upper, lower, digits, changes int
	for i, c := range []byte(text) {
		switch {
		case isUpper(c):
			upper++
		case isLower(c):
			lower++
		case isDigit(c):
			digits++
		default:
			continue
		}
		if i > 0 && alphanumericBytes[text[i-1]] && (isUpper(c) != isUpper(text[i-1]) || isLower(c) != isLower(text[i-1])) {
			changes++
		}
	}
	size := upper + lower + digits
	mostSyllables := size * 3 / 5
	if digits == 0 {
		mostSyllables = size / 2
	}
	return size >= shortestMixed && min(upper, lower) >= size/10 && changes >= size*3/10 &&
		lettersInSyllables(text) < mostSyllables && !isOrderly(text)
}

var smallLetters = setOf(lettersAndDigits[:26])

// lettersInSyllables counts the letters in groups that can be spoken, such as "Decoding":
// two small letters or more, with the capital before them, and a vowel in every six.
func lettersInSyllables(text string) int {
	count := 0
	for start, end := range runs(text, &smallLetters) {
		if end-start < 2 {
			continue
		}
		if start > 0 && isUpper(text[start-1]) {
			start--
		}
		vowels := 0
		for _, c := range text[start:end] {
			if strings.ContainsRune("aeiouyAEIOU", c) {
				vowels++
			}
		}
		if size := end - start; vowels*6 >= size {
			count += size
		}
	}
	return count
}

// isOrderly knows alphabets and padding, in which most characters repeat the one before or follow on from it.
func isOrderly(text string) bool {
	steps := 0
	for i := 1; i < len(text); i++ {
		if text[i] == text[i-1] || text[i] == text[i-1]+1 {
			steps++
		}
	}
	return steps > len(text)/2
}
