package sandbox

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"time"

	"github.com/tenon-iac/tenon/internal/sandbox/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/google"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// declaration is the body of the control route that Declare calls.
type declaration struct {
	Command string `json:"command"`
	// Configuration is nil when the command ends.
	Configuration *sim.Configuration `json:"configuration"`
}

// Declare tells the sandbox the configuration that its clients are about to run. It
// holds until Close, or until the next call with the same key. In a sandbox that was
// joined, any next call replaces it.
func (s *Sandbox) Declare(ctx context.Context, key string, c sim.Configuration) error {
	if !s.Joined() {
		return s.declare(declaration{key, &c})
	}
	if s.command == "" {
		s.command = rand.Text()
		s.cleanup = append(s.cleanup, func() error {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
			defer cancel()
			_ = s.send(ctx, http.MethodPut, "/declared", declaration{Command: s.command}, new(bool)) // The server may have ended.
			return nil
		})
	}
	return s.send(ctx, http.MethodPut, "/declared", declaration{s.command, &c}, new(bool))
}

func (s *Sandbox) serveDeclaration(r *http.Request) (any, error) {
	var d declaration
	if err := json.NewDecoder(r.Body).Decode(&d); err != nil {
		return nil, err
	}
	return true, s.declare(d)
}

func (s *Sandbox) declare(d declaration) error {
	declared := s.World.Declare(d.Command, d.Configuration)
	if d.Configuration == nil {
		return nil
	}
	return s.World.Store.Update(func(tx *sim.Tx) error {
		c := &sim.Call{Tx: tx, Declared: declared.Own(), Now: s.World.Clock.Now()}
		azure.DropAssumed(c)
		google.DropAssumed(c)
		return nil
	})
}

// Assumed names, sorted, the objects that the sandbox has only because a configuration counts on them.
func (s *Sandbox) Assumed(ctx context.Context) ([]string, error) {
	var names []string
	err := s.control(ctx, http.MethodGet, "/assumed", &names)
	return names, err
}

func (s *Sandbox) serveAssumed(*http.Request) (any, error) {
	var names []string
	err := s.World.Store.Update(func(tx *sim.Tx) error {
		for _, a := range tx.Assumptions() {
			if tx.Has(a.Key) {
				names = append(names, a.Name)
			}
		}
		return nil
	})
	return names, err
}
