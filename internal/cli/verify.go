package cli

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/converge-gate/converge-gate/gate"
	"github.com/converge-gate/converge-gate/internal/render"
	"github.com/converge-gate/converge-gate/internal/show"
	"github.com/converge-gate/converge-gate/internal/words"
	"github.com/converge-gate/converge-gate/transcripts"
)

func init() { register(newVerify) }

func newVerify() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify FILE",
		Short: "Check that a transcript's verdict follows from its recorded answers",
		Long: `Verify checks a transcript's chain, then runs the rules again on the recorded answers. It needs
no git, repository or network. FILE is a transcript, a run's directory or the zip of an artifact.

It checks the reasoning, not that git told the truth. Anyone can write a whole new transcript,
so tie this one to the job log with --expect-digest, and to the commit with --expect-sha.

Exit codes: 0 reproduced, whatever the outcome; 1 differs or damaged; 3 incomplete or
other-rules; 2 bad usage.`,
		Example: `  converge-gate verify transcript.jsonl
  converge-gate verify artifact.zip --expect-sha "$(git rev-parse HEAD)" --expect-digest "$DIGEST"`,
		Args: cobra.ExactArgs(1),
	}
	format := addFormat(cmd, "text", "json")
	var sha, digest string
	cmd.Flags().Func("expect-sha", "require a run on the commit `SHA`, or on the merge of a pull request with that head",
		hexFlag(&sha, `^([0-9a-f]{7,64})$`, "a commit id of at least 7 hex digits"))
	cmd.Flags().Func("expect-digest", "require the transcript's SHA-256 to be `DIGEST`, as the job log gives it",
		hexFlag(&digest, `^(?:sha256:)?([0-9a-f]{64})$`, "a SHA-256 of 64 hex digits"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var v verified
		t, err := transcripts.Open(args[0])
		switch {
		case errors.Is(err, transcripts.ErrDamaged):
			v.reject(gate.Damaged, strings.TrimPrefix(err.Error(), "damaged: "))
		case errors.Is(err, transcripts.ErrNewer):
			v.reject(gate.OtherRules, "it was "+err.Error())
		case err != nil:
			return err
		default:
			v.Verification = gate.Verify(cmd.Context(), t)
			v.expect(t, sha, digest)
		}
		v.Mode, v.Head, v.Digest = t.Run.Mode, t.Run.Checkout.Head, t.Digest
		if format.value == "json" {
			err = render.JSON(cmd.OutOrStdout(), v)
		} else {
			err = v.print(cmd.OutOrStdout(), t)
		}
		if err != nil {
			return printed(err)
		}
		return exitWith(v.Status.ExitCode())
	}
	return cmd
}

// hexFlag refuses an empty value too: an unset variable must not switch a check off.
func hexFlag(into *string, pattern, want string) func(string) error {
	return func(value string) error {
		m := regexp.MustCompile(pattern).FindStringSubmatch(strings.ToLower(strings.TrimSpace(value)))
		if m == nil {
			return errors.New("it must be " + want)
		}
		*into = m[1]
		return nil
	}
}

// verified is a verification, with what identifies the transcript.
type verified struct {
	gate.Verification
	Mode   transcripts.Mode `json:"mode"`
	Head   string           `json:"head"`
	Digest string           `json:"digest"`

	headNote, digestNote string
}

func (v *verified) reject(status gate.Status, why string) {
	v.Status, v.Details = status, append(v.Details, words.Line(why))
}

func (v *verified) expect(t *transcripts.Transcript, sha, digest string) {
	head, ci := t.Run.Checkout.Head, t.Run.CI
	// Other events name a pull request too, while they check out something else.
	merged := head != "" && head == ci.EventSHA && (ci.Event == "pull_request" || ci.Event == "merge_request_event")
	switch {
	case sha == "":
	case strings.HasPrefix(head, sha):
		v.headNote = " (as expected)"
	case merged && strings.HasPrefix(ci.PullRequestHead, sha):
		v.headNote = " (by the CI's account, the merge of " + words.Short(sha) + " as expected)"
	default:
		v.reject(gate.Differs, fmt.Sprintf("the run was on the commit %q, not on %s", head, sha))
	}
	switch digest {
	case "":
		v.digestNote = " (unchecked)"
	case t.Digest:
		v.digestNote = " (as expected)"
	default:
		v.reject(gate.Damaged, "its digest is not "+digest+": it was changed, or it is of another run")
	}
}

var statusMeanings = map[gate.Status]string{
	gate.Reproduced: "the recorded verdicts follow from the recorded answers",
	gate.Differs:    "the transcript does not support what is claimed",
	gate.Damaged:    "the records are not as they were written",
	gate.Incomplete: "the transcript proves nothing",
	gate.OtherRules: "this version cannot replay the transcript",
}

func (v *verified) print(w io.Writer, t *transcripts.Transcript) error {
	p := &render.Page{Style: styleFor(w)}
	colour := map[int]render.Colour{0: render.Green, 1: render.Red, 3: render.Yellow}[v.Status.ExitCode()]
	p.Wrap(render.Span{Text: string(v.Status) + ": ", Colour: colour}, "  ", statusMeanings[v.Status])
	for _, detail := range v.Details {
		p.Wrap(render.Span{Text: "  - "}, "    ", detail)
	}
	p.Line("")
	outcome := v.Outcome.String()
	if v.Status == gate.Reproduced {
		outcome += ": " + render.NewView(t.Report()).Headline
	} else if t.End != nil {
		outcome += " (as recorded, and not confirmed)"
	}
	p.Wrap(render.Span{Text: "outcome  "}, "         ", outcome)
	if v.Head != "" {
		p.Line("commit   " + v.Head + v.headNote)
	}
	if v.Digest != "" {
		p.Line("digest   " + v.Digest + v.digestNote)
	}
	if t.Run.Format != 0 {
		// A run with its own waivers reproduces too, so the reviewer must see them.
		p.Wrap(render.Span{Text: "run      "}, "         ", show.Invocation(t.Run))
		if v.Mode == transcripts.Real {
			p.Line("mode     real")
		} else {
			p.Wrap(render.Span{Text: "mode     ", Colour: render.Yellow}, "         ", show.HarnessCaveat)
		}
	}
	return p.Print(w)
}
