package google

import (
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/provider"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

const accountType = "google_service_account"

var worker = attributes{"account_id": cty.StringVal("worker")}

func (r *rig) refresh(t *testing.T, typeName string, prior provider.Object) (provider.Object, hcl.Diagnostics) {
	result, diags := r.Read(t.Context(), provider.ReadRequest{Type: typeName, Prior: prior})
	return result.Object, diags
}

func TestAnAccountWhoseReadsAlternateIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.world.SetFaults(sim.Faults{Stale: time.Hour})
		made := provider.Object{Value: r.mustCreate(t, accountType, worker)}
		for range 3 {
			if read, diags := r.refresh(t, accountType, made); len(diags) > 0 || read.Value.IsNull() {
				t.Fatalf("a refresh gave %#v and %v", read.Value, diags)
			}
		}

		missed := false
		r.intercept = func(req *http.Request) *http.Response {
			if req.Method != http.MethodDelete || missed {
				return nil
			}
			missed = true
			return failure(http.StatusNotFound, "Unknown service account")
		}
		_, diags := r.Apply(t.Context(), provider.ApplyRequest{Type: accountType, Prior: made.Value, Planned: provider.Object{Value: cty.NullVal(made.Value.Type())}})
		if read, readDiags := r.refresh(t, accountType, made); len(diags)+len(readDiags) > 0 || !read.Value.IsNull() {
			t.Errorf("after the delete, got %#v, %v and %v", read.Value, diags, readDiags)
		}
	})
}

func TestAnObjectThatNoReadHasShownIsNotLost(t *testing.T) {
	for typeName, given := range map[string]attributes{
		accountType:             worker,
		"google_pubsub_topic":   {"name": cty.StringVal("logs")},
		"google_storage_bucket": {"name": cty.StringVal("files"), "location": cty.StringVal("US")},
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t)
			hide := func(req *http.Request) *http.Response {
				if req.Method == http.MethodGet {
					return failure(http.StatusNotFound, "not yet")
				}
				return nil
			}
			r.intercept = hide
			made, diags := r.createObject(t.Context(), typeName, given)
			if !diags.HasErrors() || made.Value.IsNull() {
				t.Fatalf("%s: the create gave %#v and %v", typeName, made.Value, diags)
			}
			if read, diags := r.refresh(t, typeName, made); read.Value.IsNull() || !strings.Contains(diags.Error(), "does not show it yet") {
				t.Errorf("%s: a refresh gave %#v and %v", typeName, read.Value, diags)
			}
			none := provider.Object{Value: cty.NullVal(made.Value.Type()), Private: made.Private}
			if kept, _ := r.Apply(t.Context(), provider.ApplyRequest{Type: typeName, Prior: made.Value, Planned: none}); kept.Value.IsNull() {
				t.Errorf("%s: a delete without a refresh forgot it", typeName)
			}

			r.intercept = nil
			seen, diags := r.refresh(t, typeName, made)
			if len(diags) > 0 || seen.Value.IsNull() {
				t.Errorf("%s: once visible, it is %#v with %v", typeName, seen.Value, diags)
			}

			r.intercept = hide
			if read, diags := r.refresh(t, typeName, seen); len(diags) > 0 || !read.Value.IsNull() {
				t.Errorf("%s: one that was seen and then deleted stays, with %v", typeName, diags)
			}
			time.Sleep(time.Hour)
			if read, diags := r.refresh(t, typeName, made); len(diags) > 0 || !read.Value.IsNull() {
				t.Errorf("%s: one that never appears stays for ever, with %v", typeName, diags)
			}
		})
	}
}
