//go:build unix

package guard_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tenon-iac/tenon/internal/cloud/gcp/iam"
	"github.com/tenon-iac/tenon/internal/sandbox/sandboxtest"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// driftPolicy takes some members out of a policy, and respells or deletes others.
func driftPolicy(p project, random *rand.Rand, readMethod, url string) {
	send := func(method, verb, body string) string {
		return sandboxtest.Send(p.T, p.sandbox, method, url+verb, body, "Authorization", "Bearer "+p.sandbox.Getenv("GOOGLE_OAUTH_ACCESS_TOKEN")).OK().Body
	}
	options := ""
	if readMethod == http.MethodPost {
		options = `{"options": {"requestedPolicyVersion": 3}}`
	}
	var policy iam.Policy
	if err := json.Unmarshal([]byte(send(readMethod, ":getIamPolicy", options)), &policy); err != nil {
		p.T.Fatal(err)
	}
	for i, b := range policy.Bindings {
		members := []string{"user:stranger@example.com"}
		for _, member := range b.Members {
			switch random.IntN(12) {
			case 0:
			case 1:
				members = append(members, strings.Replace(member, "person", "PERSON", 1))
			case 2:
				members = append(members, "deleted:"+member+"?uid=1")
			default:
				members = append(members, member)
			}
		}
		policy.Bindings[i].Members = members
	}
	body, _ := json.Marshal(map[string]iam.Policy{"policy": policy})
	send(http.MethodPost, ":setIamPolicy", string(body))
}

// OpenTofu has the plugin read each member, so its refresh is the plain one.
func TestRefreshOfDriftedPoliciesIsOpenTofus(t *testing.T) {
	t.Parallel()
	const members = 45
	p := newProject(t, googleTargets, sim.Faults{})
	each := []string{"count = 15", `member = "user:person${count.index}@example.com"`}
	p.Write("iam.tf", grants("project_iam_member", "plain", append(each, onProject)...)+
		grants("project_iam_member", "conditional", append(each, onProject, weekdays)...)+
		grants("pubsub_topic_iam_member", "plain", append(each, onTopic)...))
	p.tenon("apply -auto-approve -providers=builtin")
	p.tenon("apply -auto-approve -refresh-only") // which gives the state the plugin's own forms

	random := rand.New(rand.NewPCG(1, 1))
	driftPolicy(p, random, http.MethodPost, "https://cloudresourcemanager.googleapis.com/v1/projects/demo-project")
	driftPolicy(p, random, http.MethodGet, "https://pubsub.googleapis.com/v1/projects/demo-project/topics/orders")
	stale := p.Read("terraform.tfstate")
	refresh := func(tool func(string, ...string) string) (objects map[string]any, reads int) {
		p.Write("terraform.tfstate", stale)
		requests := p.requestsOf(func() { tool("apply -auto-approve -refresh-only") })
		var file struct {
			Resources []struct {
				Type, Name string
				Instances  []struct {
					Key                 any `json:"index_key"`
					Attributes, Private any // OpenTofu keeps no identity
				}
			}
		}
		if err := json.Unmarshal([]byte(p.Read("terraform.tfstate")), &file); err != nil {
			t.Fatal(err)
		}
		objects = map[string]any{}
		for _, r := range file.Resources {
			for _, instance := range r.Instances {
				objects[fmt.Sprint(r.Type, ".", r.Name, " ", instance.Key)] = instance
			}
		}
		return objects, len(slices.DeleteFunc(requests, func(r sim.Request) bool { return !strings.HasSuffix(r.Path, ":getIamPolicy") }))
	}
	ours, fewer := refresh(p.tenon)
	theirs, plain := refresh(p.tofu)
	for name, object := range theirs {
		if !reflect.DeepEqual(ours[name], object) {
			t.Errorf("%s:\ntenon has    %v\nOpenTofu has %v", name, ours[name], object)
		}
	}
	if len(ours) != len(theirs) || len(ours) >= members+6 || plain != members || fewer > members/2 {
		t.Errorf("tenon has %d objects after %d reads of policies, and OpenTofu %d after %d", len(ours), fewer, len(theirs), plain)
	}
}
