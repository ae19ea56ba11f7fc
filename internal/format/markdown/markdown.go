// Package markdown escapes arbitrary text for GitHub Flavored Markdown.
//
// The text is rendered as it is, with no markup, link, mention or line break. That takes three steps:
//
//  1. Unprintable characters become backslash escapes.
//  2. A word that GitHub would turn into a link, a mention or an emoji, such as @name, becomes code.
//  3. In the remaining text, each character that is markup, such as *, gets a backslash.
package markdown

import (
	"strings"

	"github.com/converge-gate/converge-gate/internal/lazy"
	"github.com/converge-gate/converge-gate/internal/words"
)

var (
	// GitHub looks for addresses, mentions, issue numbers, emoji and math after rendering, when backslash
	// escapes are already gone. Only code is exempt, so words that match linkable are made code.
	linkable = lazy.Regexp(`(?i)[^ |]*(?:@|://|www\.|(?:#|gh-)\d|:[\w+-]+:|\$)[^ |]*`)
	inline   = lazy.Regexp("[\\\\`*_~\\[\\]<>&|#!]")
	// blockStart matches what would begin a list, a rule or a heading's underline.
	blockStart = lazy.Regexp(`^(\d*)([-+=:.)])`)
	backticks  = lazy.Regexp("`+")
)

// Text returns s as inline text, without the spaces around it. It is safe at the
// start of a line too, but not inside raw HTML.
func Text(s string) string {
	s = strings.Trim(words.Escape(s), " ")
	var b strings.Builder
	done := 0
	for _, at := range linkable().FindAllStringIndex(s, -1) {
		b.WriteString(inline().ReplaceAllString(s[done:at[0]], `\$0`) + Code(s[at[0]:at[1]]))
		done = at[1]
	}
	b.WriteString(inline().ReplaceAllString(s[done:], `\$0`))
	return blockStart().ReplaceAllString(b.String(), `$1\$2`)
}

// Code returns s as inline code, or nothing if s is empty. Put at least one character between two pieces
// of code, or their backticks will merge. In a table, use [CodeCell].
func Code(s string) string {
	s = words.Escape(s)
	if s == "" {
		return ""
	}
	ticks := fence(s, 1)
	// Pad code that starts or ends with a backtick or a space. The renderer removes one space from each
	// end, unless the code is all spaces.
	if strings.ContainsAny(s[:1]+s[len(s)-1:], "` ") && strings.Trim(s, " ") != "" {
		s = " " + s + " "
	}
	return ticks + s + ticks
}

// CodeCell returns s as code in a table cell.
func CodeCell(s string) string {
	// Renderers disagree on whether a pipe after two backslashes ends the cell.
	if strings.Contains(words.Escape(s), `\|`) {
		return Text(s)
	}
	return strings.ReplaceAll(Code(s), "|", `\|`)
}

// Block returns s as a fenced code block that ends in a newline. Line breaks and tabs are kept. The
// language, such as "sh", may be empty. It is not escaped, so it must not come from the repository.
func Block(language, s string) string {
	var body strings.Builder
	for line := range strings.Lines(s) {
		cells := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for i, cell := range cells {
			cells[i] = words.Escape(cell)
		}
		body.WriteString(strings.Join(cells, "\t") + "\n")
	}
	ticks := fence(s, 3)
	return ticks + language + "\n" + body.String() + ticks + "\n"
}

// Clip cuts text after 1,000 bytes, so that one absurdly long name or message cannot fill a page.
func Clip(s string) string {
	const longest = 1000
	if len(s) <= longest {
		return s
	}
	return strings.ToValidUTF8(s[:longest], "") + "…"
}

// fence returns a run of backticks that is longer than any in s.
func fence(s string, least int) string {
	for _, run := range backticks().FindAllString(s, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
