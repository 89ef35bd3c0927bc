package google

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/provider"
	simulated "github.com/tenon-iac/tenon/internal/sandbox/google"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// rig is the provider on a sandbox with no sockets, so that synctest can skip its waits.
type rig struct {
	provider.Provider
	world *sim.World
	// intercept, if set, may answer a request in the sandbox's place.
	intercept func(*http.Request) *http.Response

	mu        sync.Mutex
	journaled []string
}

type attributes = map[string]cty.Value

func newRig(t *testing.T) *rig {
	r := &rig{world: &sim.World{Store: sim.NewStore(), Clouds: []sim.Cloud{simulated.Cloud{}}}}
	env := simulated.Cloud{}.Env()
	env["GOOGLE_PROJECT"] = "demo-project"
	r.Provider = New(kit.Options{Getenv: func(name string) string { return env[name] }, Transport: r})
	if diags := r.Configure(t.Context(), cty.NilVal); diags.HasErrors() {
		t.Fatal(diags)
	}
	return r
}

func (r *rig) RoundTrip(req *http.Request) (*http.Response, error) {
	if r.intercept != nil {
		if answer := r.intercept(req); answer != nil {
			return answer, nil
		}
	}
	return r.serve(req), req.Context().Err()
}

func (r *rig) serve(req *http.Request) *http.Response {
	answer := httptest.NewRecorder()
	r.world.ServeHTTP(answer, req)
	return answer.Result()
}

func (r *rig) config(typeName string, given attributes) cty.Value {
	all := r.Schemas().Type(addr.Managed, typeName).Block.EmptyValue().AsValueMap()
	maps.Copy(all, given)
	return cty.ObjectVal(all)
}

func (r *rig) create(ctx context.Context, typeName string, given attributes) (cty.Value, hcl.Diagnostics) {
	made, diags := r.createObject(ctx, typeName, given)
	return made.Value, diags
}

func (r *rig) createObject(ctx context.Context, typeName string, given attributes) (provider.Object, hcl.Diagnostics) {
	config := r.config(typeName, given)
	none := cty.NullVal(config.Type())
	planned, diags := r.Plan(ctx, provider.PlanRequest{Type: typeName, Prior: provider.Object{Value: none}, Config: config})
	if diags.HasErrors() {
		return provider.Object{Value: none}, diags
	}
	result, diags := r.Apply(ctx, provider.ApplyRequest{
		Type: typeName, Prior: none, Planned: planned.Object, Config: config, Progress: func(string) {},
		Creating: func(id string) error {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.journaled = append(r.journaled, id)
			return nil
		},
	})
	return result.Object, diags
}

func failure(status int, message string) *http.Response {
	answer := httptest.NewRecorder()
	answer.WriteHeader(status)
	fmt.Fprintf(answer, `{"error":{"message":%q}}`, message)
	return answer.Result()
}

func success(body string) *http.Response {
	answer := httptest.NewRecorder()
	fmt.Fprint(answer, body)
	return answer.Result()
}

// mustCreate fails the test unless the object is made without a word.
func (r *rig) mustCreate(t *testing.T, typeName string, given attributes) cty.Value {
	t.Helper()
	made, diags := r.create(t.Context(), typeName, given)
	if len(diags) > 0 {
		t.Fatalf("%s: %v", typeName, diags)
	}
	return made
}
