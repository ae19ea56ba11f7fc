package version

// A Change is one theme in which the rules changed.
type Change int

// The changes. The table below says what each one brought.
const (
	IndependentEvidence Change = iota
	CurrentEvidence
	LastingAuthorship
	UnseenWork
	PreciousFiles
	StillReading
	SafeRemedies
	OtherPlatforms
	WipeableDisk
	LandedByMerge
	RegenerableOutput
	OrdinaryLayouts
	Checkpoints
	Trash
	ScopedWaivers
	LeanQuestions
)

// changes is the whole history of the rules. A row never changes once its version is released.
var changes = [...]struct {
	since Version
	// falseSafe names what passed before the change and should not have, if anything did.
	falseSafe string
}{
	// A remote is resolved as git resolves it, and held to the test of the sibling bare.
	IndependentEvidence: {2, "a remote that is shallow, partial or inside the clone counted as elsewhere"},
	// A record counts only if the remote wrote it, and no later fetch contradicts it.
	CurrentEvidence: {2, "an outdated or locally written record of a remote counted as elsewhere"},
	// Commits stay made here, and tags and notes are asked about.
	LastingAuthorship: {2, "commits, tags and notes that were made here could be taken for somebody else's"},
	// Files beside a bare repository, and content beside git, are accounted for.
	UnseenWork: {2, "files of a bare layout, and content that git-annex or LFS keeps, were not seen"},
	// Keys and the like are never disposable, and no blanket waiver covers a precious file.
	PreciousFiles: {2, "keys in build output were disposable, and --allow ignored outranked --precious"},
	// More of a site is looked at twice.
	StillReading: {2, "a command that ran during the reading could hide work"},
	// More is asked before a remedy is written, so that it publishes no secret.
	SafeRemedies: {2, ""},
	// Windows paths, and the warnings and settings of other builds of git and ssh.
	OtherPlatforms: {2, "on Windows, files on a share and a remote inside the clone were misread"},
	// A reading can be told that a whole directory will be wiped.
	WipeableDisk: {2, "check --recursive waived secrets, and missed submodules whose remote would be wiped"},
	// Git's own merge decides whether a branch has landed, on any target.
	LandedByMerge: {2, ""},
	// More build output is disposable, by a table.
	RegenerableOutput: {2, ""},
	// What CI systems and other tools leave, and that holds no work, passes.
	OrdinaryLayouts: {2, ""},
	// A checkpoint on a remote proves uncommitted content.
	Checkpoints: {2, ""},
	// What clean moved to the trash counts against the clone.
	Trash: {2, ""},
	// Waivers have a scope, a date and a source.
	ScopedWaivers: {2, ""},
	// Smaller questions reach the same verdicts.
	LeanQuestions: {2, ""},
}
