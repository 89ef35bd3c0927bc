package sim

import "net/http"

// Outcome is how an attempt ended.
type Outcome string

// The outcomes. An attempt is Untried if it depends on what is not simulated.
const (
	Allowed Outcome = "allowed"
	Denied  Outcome = "denied"
	Untried Outcome = "untried"
)

// DoubtHeader carries a Call's Doubt to the probe, escaped as in a URL's query.
const DoubtHeader = "Tenon-Doubt"

// Attempt is one thing that a workload needs, and what came of trying it.
type Attempt struct {
	Outcome Outcome `json:"outcome"`
	Who     string  `json:"who"`
	What    string  `json:"what"`
	Where   string  `json:"where"`
	Why     string  `json:"why,omitempty"`
}

// Trial is an attempt to be made. One that has its Outcome already, because the
// workload cannot even get a token, say, sends nothing.
type Trial struct {
	Attempt
	Method, URL, Body string
	Header            http.Header
	// Token is the workload's own, or nil.
	Token *Token
	// Absent, if set, is why the attempt is Untried if the call is let in and finds nothing.
	Absent string
	// Excuse, if set, says why the real cloud might allow what the sandbox refuses.
	// A refusal is then Untried.
	Excuse string
	// Doubt, if set, says why the real cloud might refuse what the sandbox allows.
	// A success is then Untried.
	Doubt string
	// Judge, if set, reads a successful answer and says what is wrong with it,
	// or nothing.
	Judge func(body []byte) (why string)
}

// Settle gives the trial its outcome.
func (t Trial) Settle(outcome Outcome, why string) Trial {
	t.Outcome, t.Why = outcome, why
	return t
}
