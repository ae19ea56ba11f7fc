package reading

// CurrentRules is the one version of the rules that this build can run.
const CurrentRules = 3

// A release is what this build knows about a released version of the rules.
type release struct {
	// commit is the commit of converge-gate that can replay its transcripts.
	commit string
	// falsePasses describe what it let pass and should not have. The next version corrected them.
	falsePasses []string
}

// releases has every released version of the rules, by its number.
var releases = map[int]release{
	1: {commit: "3dd1f0b", falsePasses: []string{
		"a remote that is shallow, partial or inside the clone counted as elsewhere",
		"an outdated or locally written record of a remote counted as elsewhere",
		"commits, tags and notes that were made here could be taken for somebody else's",
		"files of a bare layout, and content that git-annex or LFS keeps, were not seen",
		"keys in build output were disposable, and --allow ignored outranked --precious",
		"a command that ran during the reading could hide work",
		"on Windows, files on a share and a remote inside the clone were misread",
		"check --recursive waived secrets, and missed submodules whose remote would be wiped",
	}},
	2: {commit: "9ce6ab9", falsePasses: []string{
		"a --precious glob missed the files of a submodule whose path is printed in quotes",
		"a line of FETCH_HEAD for a ref that is no branch still counted after its tracking ref was deleted",
		"a checkpoint branch could be taken for a branch on which work lands",
		"a directory named dist or coverage was disposable among source files, and so were a release's mapping.txt and *.symbols",
		"commits that only the trash had were not counted, if a remote had them when clean removed their branch",
		"the Action passed a job that made a tag and did not push it",
		"check --recursive passed a branch that the remote had deleted, ignored files, and files that lie in no repository",
		"removable passed irreplaceable files deep in build output, and what a clean filter had stripped",
		"--since waived a file that a renamed directory had put at an old path",
		"a worktree that was moved by hand out of the clone passed as deleted",
		"the tracking refs of a remote on this machine still counted after it was deleted",
	}},
	3: {commit: "9f0f30d"},
}

// correctedSince lists the false passes of these rules and of each later version up to the current one.
func correctedSince(rules int) []string {
	var corrected []string
	for ; rules < CurrentRules; rules++ {
		corrected = append(corrected, releases[rules].falsePasses...)
	}
	return corrected
}
