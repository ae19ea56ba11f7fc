package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/converge-gate/converge-gate/internal/lazy"
)

// An Event is what an agent sends, as far as it matters here.
type Event struct {
	// Name is empty in Copilot's own format.
	Name string `json:"hook_event_name"`
	Cwd  string `json:"cwd"`
	// Active is true when the agent is running on because a stop hook blocked it.
	Active *bool `json:"stop_hook_active"`
	// Session is the same in all the events of one session, and Agent tells its subagents apart.
	Session string `json:"session_id"`
	Agent   string `json:"agent_id"`
	// Source says why a session starts.
	Source string `json:"source"`

	// Copilot and some builds of VS Code spell these in camel case.
	CamelName    string `json:"hookEventName"`
	CamelSession string `json:"sessionId"`
	// VS Code sends a Timestamp, and Codex a Turn.
	Timestamp json.RawMessage `json:"timestamp"`
	Turn      json.RawMessage `json:"turn_id"`

	// Cursor sends these in place of Cwd, Active and Session.
	Roots        []string `json:"workspace_roots"`
	Loops        *int     `json:"loop_count"`
	Status       string   `json:"status"`
	Conversation string   `json:"conversation_id"`
}

// A Response is printed as JSON. The zero Response lets the agent stop.
type Response struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// Specific repeats the block where VS Code looks for it.
	Specific *Specific `json:"hookSpecificOutput,omitempty"`
	// Followup is Cursor's way to block.
	Followup string `json:"followup_message,omitempty"`
	// Notice is shown to the person, and blocks nothing.
	Notice string `json:"systemMessage,omitempty"`
}

// Specific is the part of a response that belongs to one kind of event.
type Specific struct {
	Name     string `json:"hookEventName"`
	Decision string `json:"decision"`
	Reason   string `json:"reason"`
}

// ReadEvent reads one object, and does not wait for the agent to close the pipe.
func ReadEvent(r io.Reader) (Event, error) {
	const most = 64 << 20 // an event carries the agent's whole last message
	// On Windows the event can pass through a shell, which starts it with a byte order mark.
	text := transform.NewReader(io.LimitReader(r, most), unicode.BOMOverride(transform.Nop))
	var e *Event
	switch err := json.NewDecoder(text).Decode(&e); {
	case errors.Is(err, io.EOF), err == nil && e == nil:
		return Event{}, errors.New("standard input is empty: it should hold the agent's event as a JSON object")
	case err != nil:
		return Event{}, fmt.Errorf("standard input is not an agent's event: %w", err)
	}
	e.Name = cmp.Or(e.Name, e.CamelName)
	e.Session = cmp.Or(e.Conversation, e.Session, e.CamelSession)
	return *e, nil
}

// Starts reports whether the event comes before the agent's work. The agent would read its output.
// A prompt counts, because Qwen Code announces no session when it runs without a terminal.
func (e Event) Starts() bool {
	return slices.Contains([]string{"SessionStart", "sessionStart", "UserPromptSubmit"}, e.Name) || e.Name == "" && e.Source != "" && e.Active == nil
}

// stops is false wherever a block would mean something else, such as refusing a tool call, and
// where the client does not say whether it was blocked before.
func (e Event) stops() bool {
	if e.Loops != nil {
		return e.Name == "stop" && e.Status == "completed"
	}
	return slices.Contains([]string{"Stop", "SubagentStop", "AfterAgent", ""}, e.Name) && e.Active != nil
}

// followsABlock reports whether the client says that a hook has already sent the agent back.
// Qwen Code always says so, and Cursor for the rest of a conversation.
func (e Event) followsABlock() bool {
	return e.Loops != nil && *e.Loops > 0 || e.Active != nil && *e.Active
}

// speaker tells the agent that sent the event from the session's other agents.
func (e Event) speaker() string { return e.Session + "\x00" + e.Agent }

func (e Event) block(reason string) Response {
	if e.Loops != nil {
		return Response{Followup: reason}
	}
	r := Response{Decision: "block", Reason: reason}
	// Codex rejects an answer that has this key, so it goes only where VS Code may be asking.
	if e.Name == "Stop" && e.Timestamp != nil && e.Turn == nil {
		r.Specific = &Specific{e.Name, r.Decision, reason}
	}
	return r
}

// directories returns where the agent works, or the fallback if it did not say.
func (e Event) directories(fallback string) []string {
	dirs := e.Roots
	switch {
	case e.Cwd != "":
		dirs = []string{e.Cwd}
	case len(dirs) == 0:
		return []string{fallback}
	}
	var native []string
	for _, dir := range dirs {
		native = append(native, nativePath(dir))
	}
	return native
}

// driveInURI matches a Windows path as the path of a URI has it: /c:/src, or /c%3A/src.
var driveInURI = lazy.Regexp(`^/[A-Za-z](:|%3[Aa])(/|\\|$)`)

func nativePath(dir string) string {
	if !driveInURI().MatchString(dir) {
		return dir
	}
	if decoded, err := url.PathUnescape(dir); err == nil && dir[2] == '%' {
		dir = decoded
	}
	return dir[1:]
}
