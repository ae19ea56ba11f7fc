package secret

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/converge-gate/converge-gate/internal/paths"
	"github.com/converge-gate/converge-gate/internal/rules/catalog"
)

// LargestSource is the size of the largest file that can look like source.
const LargestSource = 1 << 20

// sourceExtensions are those of programming languages, style sheets and markup documents. Formats in which
// people keep data and settings, such as .txt, .sql, .csv, .json, .yml, .xml and .ipynb, are left out on purpose.
var sourceExtensions = strings.Fields(`
	.c .h .cc .cpp .cxx .hh .hpp .hxx .inl .ipp .cu .cuh .m .mm .s .asm .go .rs .zig .nim .d .v .sv .vhd .vhdl .odin .swift .dart
	.java .kt .kts .scala .sbt .groovy .gradle .clj .cljs .cljc .cs .fs .fsi .fsx .vb .pas .ada .adb .ads .f .f90 .f95 .cob
	.js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro .coffee .elm .res .purs .wat .sol .gd
	.py .pyi .pyx .pxd .rb .rake .cr .php .pl .pm .lua .tcl .r .jl .ex .exs .erl .hrl .gleam
	.hs .lhs .ml .mli .lean .lisp .el .scm .rkt .vim .nix .tf .bzl .cmake .mk
	.sh .bash .zsh .fish .ps1 .psm1 .bat .cmd .awk .proto .thrift .graphql .gql .glsl .hlsl .wgsl .vert .frag .metal
	.css .scss .sass .less .styl
	.md .markdown .mdx .rst .adoc .asciidoc .org .tex .typ .rmd .qmd .html .htm .xhtml
	.erb .haml .slim .pug .ejs .hbs .mustache .njk .twig .liquid .heex .jsp .cshtml .razor .templ`)

// buildFiles are source although their extension, if they have one, does not say so.
var buildFiles = catalog.Files{Names: strings.Fields(`
	makefile gnumakefile makefile.am makefile.in configure.ac cmakelists.txt meson.build justfile rakefile gemfile podfile
	dockerfile *.dockerfile containerfile jenkinsfile build.bazel module.bazel go.mod go.sum`)}

// manifests mark the top of a package. People keep settings and credentials there, as they do at the top of a repository.
var manifests = catalog.Files{Names: strings.Fields(`
	package.json deno.json deno.jsonc composer.json pyproject.toml setup.py setup.cfg requirements.txt pipfile go.mod cargo.toml
	gemfile *.gemspec pom.xml build.gradle build.gradle.kts build.sbt project.clj deps.edn *.csproj *.fsproj *.vbproj
	package.swift podfile pubspec.yaml mix.exs rebar.config *.cabal stack.yaml dune-project build.zig chart.yaml`)}

// A Project knows which files git tracks in a working tree, and so what a new source file looks like there.
type Project struct {
	// extensions has those of the files that lie directly in a directory. Its keys are all the tracked directories.
	extensions map[string][]string
	// packages are the directories that have a manifest.
	packages map[string]bool
}

// NewProject takes the slash-separated paths of the tracked files and of the untracked ones.
func NewProject(tracked, untracked []string) Project {
	p := Project{extensions: map[string][]string{}, packages: map[string]bool{}}
	for _, name := range tracked {
		dir, extension := path.Dir(name), extensionOf(name)
		for above := range paths.Upward(dir) {
			if p.Tracks(above) {
				break
			}
			p.extensions[above] = nil
		}
		if !slices.Contains(p.extensions[dir], extension) {
			p.extensions[dir] = append(p.extensions[dir], extension)
		}
	}
	for _, name := range slices.Concat(tracked, untracked) {
		if manifests.Match(name) {
			p.packages[path.Dir(name)] = true
		}
	}
	return p
}

// Tracks reports whether a directory has a tracked file, at any depth.
func (p Project) Tracks(dir string) bool {
	_, tracked := p.extensions[dir]
	return tracked
}

// A Text is what [Project.NotSource] needs to know about a file's content.
type Text struct {
	// Plain is set for UTF-8 without a NUL, of at most [LargestSource] bytes.
	Plain bool
	// Script is set if the content starts with #!.
	Script bool
}

// TextOf describes some content. Of a large file, the first [LargestSource]+1 bytes are enough.
func TextOf(content []byte) Text {
	return Text{
		Plain:  len(content) <= LargestSource && bytes.IndexByte(content, 0) < 0 && utf8.Valid(content),
		Script: bytes.HasPrefix(content, []byte("#!")),
	}
}

// NotSource says why an untracked file does not look like the project's source, or returns "" if it does.
// For example, src/login.ts does, and so does a new testdata/b.json beside a tracked testdata/a.json.
// A token.json at the top does not, although no list of secrets names it.
func (p Project) NotSource(name string, text Text) string {
	for part := range paths.Upward(name) {
		if strings.HasPrefix(path.Base(part), ".") && !p.Tracks(part) {
			return "untracked and hidden"
		}
	}
	switch {
	case !text.Plain:
		return "untracked, and not plain text of at most 1 MiB"
	case text.Script, NamedLikeSource(name), p.hasItsKind(name):
		return ""
	}
	return "untracked, and does not look like source"
}

// hasItsKind reports whether a file lies among tracked files with the same extension, away from the top of any package.
func (p Project) hasItsKind(name string) bool {
	dir, extension := path.Dir(name), extensionOf(name)
	return dir != "." && !p.packages[dir] && extension != "" && slices.Contains(p.extensions[dir], extension)
}

// NamedLikeSource reports whether a file has the extension of a programming language,
// a style sheet or a markup document, or the name of a well-known build file.
func NamedLikeSource(name string) bool {
	return slices.Contains(sourceExtensions, extensionOf(name)) || buildFiles.Match(name)
}

func extensionOf(name string) string { return strings.ToLower(path.Ext(name)) }
