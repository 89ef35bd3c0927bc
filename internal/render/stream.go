package render

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/tenon-iac/tenon/internal/state"
	"github.com/tenon-iac/tenon/internal/version"
)

// Stream is the output of -json: one message to a line, in version 1.2 of the
// machine-readable format that Terraform and OpenTofu share.
type Stream struct {
	*Progress
	encoder *json.Encoder
}

// streamMessage is one line. Its type says which of the optional fields is set.
type streamMessage struct {
	Level     string `json:"@level"`
	Message   string `json:"@message"`
	Module    string `json:"@module"`
	Timestamp string `json:"@timestamp"`

	*streamVersion
	*TestMessage
	Hook       any                     `json:"hook,omitempty"` // a *streamHook or a *streamInvocation
	Invocation *streamInvocation       `json:"invocation,omitempty"`
	Change     *streamChange           `json:"change,omitempty"`
	Changes    *streamSummary          `json:"changes,omitempty"`
	Deferred   *streamDeferral         `json:"deferred,omitempty"`
	Approval   *streamStop             `json:"approval,omitempty"`
	Sandbox    *Rehearsal              `json:"sandbox,omitempty"`
	Outputs    map[string]streamOutput `json:"outputs,omitzero"`
	Diagnostic *Diagnostic             `json:"diagnostic,omitempty"`
	Workspaces []string                `json:"workspaces,omitempty"`
	Workspace  string                  `json:"current_workspace,omitempty"`

	Type string `json:"type"`
}

// streamVersion gives the language level under both peers' keys, since their
// clients look for their own.
type streamVersion struct {
	Tenon     string `json:"tenon"`
	Terraform string `json:"terraform"`
	Tofu      string `json:"tofu"`
	UI        string `json:"ui"`
}

type streamOutput struct {
	Sensitive bool            `json:"sensitive"`
	Type      json.RawMessage `json:"type,omitempty"`
	Value     json.RawMessage `json:"value,omitempty"`
	Action    string          `json:"action,omitempty"`
}

// NewStream starts a stream with its version message. Close ends it.
func NewStream(w io.Writer) *Stream {
	s := &Stream{Progress: newProgress(w)}
	s.encoder, s.write = json.NewEncoder(s.out), s.writeEvent
	s.send(streamMessage{Type: "version", Message: "tenon " + version.Build(),
		streamVersion: &streamVersion{version.Build(), version.Terraform, version.Language, "1.2"}})
	go s.watch()
	return s
}

// Log sends a message that is only text.
func (s *Stream) Log(text string) { s.send(streamMessage{Type: "log", Message: text}) }

// Workspaces sends the list of workspaces, and which is selected.
func (s *Stream) Workspaces(names []string, current string) {
	s.send(streamMessage{Type: "workspace_list", Message: "list of workspaces", Workspaces: names, Workspace: current})
}

// Diagnostics sends one message for each diagnostic.
func (s *Stream) Diagnostics(diags hcl.Diagnostics, o DiagnosticOptions) {
	s.diagnostics(nil, diags, o)
}

func (s *Stream) diagnostics(test *TestMessage, diags hcl.Diagnostics, o DiagnosticOptions) {
	for _, d := range DescribeDiagnostics(diags, o) {
		level, label := "error", "Error: "
		if d.Severity == "warning" {
			level, label = "warn", "Warning: "
		}
		s.send(streamMessage{Type: "diagnostic", Level: level, Message: label + d.Summary, Diagnostic: &d, TestMessage: test})
	}
}

// Outputs sends the root outputs, leaving out the values of sensitive ones
// unless they are asked for.
func (s *Stream) Outputs(outputs map[string]state.Output, showSensitive bool) error {
	described := map[string]streamOutput{}
	for name, o := range outputs {
		d, err := DescribeOutput(o)
		if err != nil {
			return fmt.Errorf("output %q: %w", name, err)
		}
		if o.Sensitive && !showSensitive {
			d.Value = nil
		}
		described[name] = streamOutput{Sensitive: d.Sensitive, Type: d.Type, Value: d.Value}
	}
	s.sendOutputs(described)
	return nil
}

func (s *Stream) sendOutputs(outputs map[string]streamOutput) {
	s.send(streamMessage{Type: "outputs", Message: fmt.Sprint("Outputs: ", len(outputs)), Outputs: outputs})
}

func (s *Stream) send(m streamMessage) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.encode(m)
}

// encode needs the lock held.
func (s *Stream) encode(m streamMessage) {
	if m.Level == "" {
		m.Level = "info"
	}
	m.Message = s.style.Unsigned(strings.TrimSpace(m.Message))
	m.Module, m.Timestamp = "tenon.ui", time.Now().Format("2006-01-02T15:04:05.000000Z07:00")
	// Only a closed stdout fails, and that must not stop an apply.
	_ = s.encoder.Encode(m)
}
