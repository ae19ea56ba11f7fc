// Package hook answers a coding agent that is about to stop: it may, or it has work to save first.
package hook

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// An Event is what an agent sends, as far as it matters here.
type Event struct {
	// Name is empty in Copilot's own format.
	Name string `json:"hook_event_name"`
	Cwd  string `json:"cwd"`
	// Active is true when the agent is running on because a stop hook blocked it.
	Active *bool `json:"stop_hook_active"`

	// Cursor sends these in place of Cwd and Active.
	Roots  []string `json:"workspace_roots"`
	Loops  *int     `json:"loop_count"`
	Status string   `json:"status"`
}

// A Response is printed as JSON. The zero Response lets the agent stop.
type Response struct {
	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// Followup is Cursor's way to block.
	Followup string `json:"followup_message,omitempty"`
	// Notice is shown to the person, and blocks nothing.
	Notice string `json:"systemMessage,omitempty"`
}

// ReadEvent reads one object, and does not wait for the agent to close the pipe.
func ReadEvent(r io.Reader) (Event, error) {
	const most = 64 << 20 // an event carries the agent's whole last message
	var e *Event
	switch err := json.NewDecoder(io.LimitReader(r, most)).Decode(&e); {
	case errors.Is(err, io.EOF), err == nil && e == nil:
		return Event{}, errors.New("standard input is empty: it should hold the agent's event as a JSON object")
	case err != nil:
		return Event{}, fmt.Errorf("standard input is not an agent's event: %w", err)
	}
	return *e, nil
}

// mayBlock is false wherever a block could repeat for ever, or would mean
// something else, such as refusing a tool call.
func (e Event) mayBlock() bool {
	if e.Loops != nil {
		return e.Name == "stop" && *e.Loops == 0 && e.Status == "completed"
	}
	return slices.Contains([]string{"Stop", "SubagentStop", "AfterAgent", ""}, e.Name) && e.Active != nil && !*e.Active
}

func (e Event) block(reason string) Response {
	if e.Loops != nil {
		return Response{Followup: reason}
	}
	return Response{Decision: "block", Reason: reason}
}

// directories returns where the agent works, or the fallback if it did not say.
func (e Event) directories(fallback string) []string {
	switch {
	case e.Cwd != "":
		return []string{e.Cwd}
	case len(e.Roots) > 0:
		return e.Roots
	}
	return []string{fallback}
}
