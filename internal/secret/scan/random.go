package scan

import (
	"path"
	"slices"
	"strings"
)

const (
	shortestMixed = 24
	shortestHex   = 32
)

var randomString = Secret{What: "a random string that may be a key", Random: true}

var (
	// publicData ends the text before base64 that is a checksum, a picture or a font.
	publicData = pattern(`(?i)(?:\bsha\d+[-:=]|\bh1:|\b(?:image|font)/[\w+.-]+(?:;base64,|": *"))$`)
	// checksumWords show that the hexadecimal digits in a line are a checksum, or name a commit of another repository.
	checksumWords = pattern(`(?i)sha-?\d|sha(?:sum)?\b|md5|blake\d|checksum|digest|hash|integrity|fingerprint|etag\b|commit|` +
		`\b(?:rev|revision|ref|oid)\b|\buses:|/(?:blob|tree|compare|raw|archive)/|\bgist\.|githubusercontent|\.git[@#]|^[0-9a-f]+ [ *]\S+\s*$`)
	// secretWords outweigh them, as in HASH_SECRET.
	secretWords = pattern(`(?i)(?:secret|token|passw(?:or)?d|key|salt)["']?\s*[:=]`)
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
			if hasMixedRandom(word) && !isPublicData(line[max(0, start-40):start], word) {
				s.found.add(word, randomString)
			}
		}
		for start, end := range runs(line, &hexBytes) {
			if digits := line[start:end]; isRandomHex(digits) && !isChecksum(line[max(0, start-margin):min(len(line), end+margin)]) {
				s.found.add(digits, randomString)
			}
		}
	}
}

func isPublicData(before, word string) bool {
	algorithm, _, _ := strings.Cut(word, "-") // "sha512-" is a part of the word
	return publicData().MatchString(before) || publicData().MatchString(algorithm+"-")
}

func isChecksum(line string) bool {
	return checksumWords().MatchString(line) && !secretWords().MatchString(line)
}

// isRandom says whether a text is a random string of either kind.
func isRandom(text string) bool {
	return hasMixedRandom(text) || isRandomHex(text)
}

func isRandomHex(digits string) bool {
	isHex := strings.Trim(digits, "0123456789abcdefABCDEF") == ""
	return isHex && len(digits) >= shortestHex && strings.ContainsAny(digits, "abcdefABCDEF") && !isOrderly(digits)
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
