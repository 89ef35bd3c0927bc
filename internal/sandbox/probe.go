package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// Probe has every workload in the sandbox try what it needs, over HTTP and with
// a token for its own identity. It works on a copy without faults, so its
// stand-ins and its writes leave no trace.
func (s *Sandbox) Probe(ctx context.Context) (attempts []sim.Attempt, err error) {
	entries, err := s.Entries(ctx)
	if err != nil {
		return nil, err
	}
	scratch := &Sandbox{}
	defer func() { err = errors.Join(err, scratch.Close()) }()
	if err := scratch.startInMemory(Options{}, sim.NewStore(entries...)); err != nil {
		return nil, err
	}
	if s.World != nil {
		scratch.World.Clock.Advance(s.World.Clock.Now().Sub(scratch.World.Clock.Now()))
	}
	trials, err := scratch.trials()
	if err != nil {
		return nil, err
	}
	for _, trial := range trials {
		if trial.Outcome == "" {
			if trial, err = scratch.try(ctx, trial); err != nil {
				return nil, err
			}
		}
		attempts = append(attempts, trial.Attempt)
	}
	return attempts, nil
}

func (s *Sandbox) trials() (trials []sim.Trial, err error) {
	err = s.World.Store.Update(func(tx *sim.Tx) error {
		for _, cloud := range s.World.Clouds {
			more, err := cloud.Trials(&sim.Call{Tx: tx, Now: s.World.Clock.Now()})
			if err != nil {
				return err
			}
			trials = append(trials, more...)
		}
		return nil
	})
	return trials, err
}

func (s *Sandbox) try(ctx context.Context, t sim.Trial) (sim.Trial, error) {
	req, err := http.NewRequestWithContext(ctx, cmp.Or(t.Method, http.MethodGet), t.URL, strings.NewReader(t.Body))
	if err != nil {
		// The error would quote the URL, which may hold a signature.
		return t.Settle(sim.Denied, "That is not a valid address."), nil
	}
	maps.Copy(req.Header, t.Header)
	if t.Token != nil {
		req.Header.Set("Authorization", "Bearer "+t.Token.Sign())
	}
	resp, err := s.transport.RoundTrip(req)
	if err != nil {
		return t, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	unknownRole, _ := url.QueryUnescape(resp.Header.Get(sim.UnknownRoleHeader))
	doubt, _ := url.QueryUnescape(resp.Header.Get(sim.DoubtHeader))
	switch {
	case unknownRole != "":
		return t.Settle(sim.Untried, fmt.Sprintf("This depends on the role %q, which tenon does not know. Check its name.", unknownRole)), err
	case resp.StatusCode == http.StatusNotFound && t.Absent != "":
		return t.Settle(sim.Untried, t.Absent), err
	case resp.StatusCode >= http.StatusMultipleChoices && t.Excuse != "":
		return t.Settle(sim.Untried, t.Excuse), err
	case resp.StatusCode >= http.StatusMultipleChoices:
		return t.Settle(sim.Denied, resp.Status+": "+messageOf(body)), err
	case t.Judge != nil && t.Judge(body) != "":
		return t.Settle(sim.Denied, t.Judge(body)), err
	case doubt != "" || t.Doubt != "":
		return t.Settle(sim.Untried, cmp.Or(doubt, t.Doubt)), err
	}
	return t.Settle(sim.Allowed, ""), err
}

// messageOf reads the message from any of the clouds' error documents.
func messageOf(body []byte) string {
	type detail struct{ Message string }
	var refusal struct {
		Message string   // Azure Storage, in XML
		Error   detail   // most services
		Errors  []detail // registries
	}
	if json.Unmarshal(body, &refusal) != nil && xml.Unmarshal(body, &refusal) != nil {
		return strings.TrimSpace(string(body))
	}
	if len(refusal.Errors) > 0 {
		return refusal.Errors[0].Message
	}
	return cmp.Or(refusal.Message, refusal.Error.Message)
}
