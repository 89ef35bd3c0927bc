package google_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

const (
	logs      = "topics/logs"
	logsTopic = `resource "google_pubsub_topic" "logs" { name = "logs" }`
	ann       = "user:ann@example.com"
	bob       = "user:bob@example.com"
	cy        = "user:cy@example.com"

	// late.output is unknown in the first round of the apply that makes it.
	late = `resource "terraform_data" "late" { input = ["user:ann@example.com", "user:bob@example.com"] }`
)

func iamBlock(kind, name string, lines ...string) string {
	return fmt.Sprintf("resource \"google_pubsub_topic_iam_%s\" %q {\n  topic = google_pubsub_topic.logs.name\n  %s\n}", kind, name, strings.Join(lines, "\n  "))
}

func member(name, expression string, more ...string) string {
	return iamBlock("member", name, append(more, `role = "`+publisher+`"`, "member = "+expression)...)
}

func bindingOf(name, expression string, more ...string) string {
	return iamBlock("binding", name, append(more, `role = "`+publisher+`"`, "members = "+expression)...)
}

func quoted(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

// ways are the manners of applying a change. targets, where one needs them,
// are applied one at a time before the rest.
var ways = map[string]func(x tool, targets ...string){
	"at once": func(x tool, _ ...string) { x.apply() },
	"saved plan": func(x tool, _ ...string) {
		x.run("plan", "-out=saved", "-converge")
		x.run("apply", "saved")
	},
	"targeted": func(x tool, targets ...string) {
		for _, target := range targets {
			x.apply("-target=" + target)
		}
		x.apply()
	},
}

// neverRevoked fails if any write since the mark left a member without the role.
func (p *project) neverRevoked(mark int, members ...string) {
	p.t.Helper()
	for _, r := range p.sandbox.World.Requests()[mark:] {
		var body struct{ Policy policy }
		if !strings.HasSuffix(r.Path, ":setIamPolicy") || r.Status != http.StatusOK {
			continue
		}
		p.must(json.Unmarshal([]byte(r.Body), &body))
		for _, member := range members {
			if !slices.Contains(body.Policy.holders(publisher), member) {
				p.t.Errorf("%s lost the role for a time, by the write %s", member, r.Body)
			}
		}
	}
}

func TestGrantsSurviveRewrites(t *testing.T) {
	t.Parallel()
	const sinks = `resource "google_logging_project_sink" "all" {
		for_each    = toset(["a", "b"])
		name        = each.key
		destination = "pubsub.googleapis.com/${google_pubsub_topic.logs.id}"
	}`
	writer := agent("demo-project", "logging")
	writerOf := func(sink string) string { return `google_logging_project_sink.all["` + sink + `"].writer_identity` }
	const members, theBinding = "google_pubsub_topic_iam_member.each", "google_pubsub_topic_iam_binding.all"
	three := bindingOf("all", quoted([]string{ann, bob, cy}))

	for name, test := range map[string]struct {
		before, after []string
		targets       []string
		want          []string
		// gap allows a member that is unknown at the delete to lose the role until the write after it.
		gap bool
	}{
		"one of two members with the same grant goes": {
			before:  []string{sinks, member("a", writerOf("a")), member("b", writerOf("b"))},
			after:   []string{sinks, member("b", writerOf("b"))},
			targets: []string{"google_pubsub_topic_iam_member.a"}, want: []string{writer},
		},
		"the twin is spelled differently": {
			before: []string{member("a", quoted(ann)), `resource "google_pubsub_topic_iam_member" "b" {
				topic  = google_pubsub_topic.logs.id
				role   = "roles/pubsub.publisher"
				member = "user:ANN@example.com"
			}`},
			after:   []string{member("a", quoted(ann))},
			targets: []string{"google_pubsub_topic_iam_member.b"}, want: []string{ann},
		},
		"the twin is deferred": {
			before:  []string{member("a", quoted(ann)), member("each", "each.key", "for_each = toset("+quoted([]string{ann})+")")},
			after:   []string{late, member("each", "each.key", "for_each = toset(terraform_data.late.output)")},
			targets: []string{"google_pubsub_topic_iam_member.a"}, want: []string{ann, bob},
		},
		"both twins go": {
			before:  []string{member("a", quoted(ann)), member("b", quoted(ann)), member("c", quoted(bob))},
			after:   []string{member("c", quoted(bob))},
			targets: []string{"google_pubsub_topic_iam_member.a"}, want: []string{bob},
		},
		"a binding becomes members": {
			before:  []string{three},
			after:   []string{member("each", "each.key", "for_each = toset("+quoted([]string{ann, bob})+")")},
			targets: []string{theBinding, members}, want: []string{ann, bob},
		},
		"a binding becomes members that are unknown": {
			before:  []string{three},
			after:   []string{late, member("each", "terraform_data.late.output[count.index]", "count = 2")},
			targets: []string{"terraform_data.late", theBinding}, want: []string{ann, bob}, gap: true,
		},
		"a binding becomes members that are deferred": {
			before:  []string{three},
			after:   []string{late, member("each", "each.key", "for_each = toset(terraform_data.late.output)")},
			targets: []string{members}, want: []string{ann, bob},
		},
		"members become a binding": {
			before:  []string{member("a", quoted(ann)), member("b", quoted(bob)), member("c", quoted(cy))},
			after:   []string{bindingOf("all", quoted([]string{ann, bob}))},
			targets: []string{"google_pubsub_topic_iam_member.a", theBinding}, want: []string{ann, bob},
		},
		"a policy becomes a member": {
			before:  []string{iamBlock("policy", "all", "policy_data = "+quoted(quoted(policy{Bindings: []binding{{Role: publisher, Members: []string{ann, cy}}}})))},
			after:   []string{member("each", quoted(ann))},
			targets: []string{members}, want: []string{ann},
		},
	} {
		for way, apply := range ways {
			t.Run(name+", "+way, func(t *testing.T) {
				t.Parallel()
				x := newProject(t, "").tenon()
				x.configure(append(test.before, logsTopic)...)
				x.apply()
				held, err := x.policyOf(logs)
				x.must(err)
				mark := len(x.sandbox.World.Requests())

				x.configure(append(test.after, logsTopic)...)
				apply(x, test.targets...)
				x.wantHolders(logs, publisher, test.want...)
				if !test.gap {
					x.neverRevoked(mark, slices.DeleteFunc(held.holders(publisher), func(m string) bool { return !slices.Contains(test.want, m) })...)
				}
				x.wantNoChanges()
			})
		}
	}
}

func TestATargetedSavedPlanSparesConfiguredMembers(t *testing.T) {
	t.Parallel()
	x := newProject(t, "").tenon()
	x.configure(logsTopic, bindingOf("all", quoted([]string{ann, bob, cy})))
	x.apply()
	x.configure(logsTopic, late, member("known", quoted(ann)), member("unknown", "terraform_data.late.output[1]"))
	const target = "-target=google_pubsub_topic_iam_binding.all"
	x.wantError([]string{"is not known yet: - google_pubsub_topic_iam_member.unknown Include"}, "plan", target)
	x.apply("-target=terraform_data.late")
	wantPhrases(t, x.run("plan", "-out=saved", target), "0 to add")
	x.run("apply", "saved")
	x.wantHolders(logs, publisher, ann, bob)
}

func TestTwinsByNameAndByNumber(t *testing.T) {
	t.Parallel()
	const targets = logsTopic + `
		resource "google_service_account" "it" { account_id = "order-worker" }
		data "google_project" "this" {}
		data "google_project" "other" { project_id = "other-project" }`
	grant := func(kind, name, target string) string {
		return fmt.Sprintf("resource \"google_%s_iam_member\" %q {\n%s\nrole = %q\nmember = %q\n}\n", kind, name, target, "roles/iam.securityReviewer", ann)
	}
	named := grant("project", "named", `project = "demo-project"`) +
		grant("pubsub_topic", "named", "topic = google_pubsub_topic.logs.id") +
		grant("service_account", "named", "service_account_id = google_service_account.it.name")
	numbered := grant("project", "numbered", "project = data.google_project.this.number") +
		grant("pubsub_topic", "numbered", "topic = google_pubsub_topic.logs.name\nproject = data.google_project.this.number") +
		grant("service_account", "numbered", `service_account_id = "projects/-/serviceAccounts/${google_service_account.it.unique_id}"`)
	stranger := grant("project", "stranger", "project = data.google_project.other.number")

	x := newProject(t, "").tenon()
	for _, stays := range []string{named, numbered} {
		x.configure(targets, named, numbered, stranger)
		x.apply()
		x.configure(targets, stays, stranger)
		x.apply()
		x.wantNoChanges()
	}
	x.configure(targets, named, stranger)
	x.apply()
	x.wantNoChanges()
	x.configure(targets, stranger)
	x.apply()
	policies := slices.DeleteFunc(x.objects(), func(key string) bool { return !strings.HasPrefix(key, "policies/") })
	if len(policies) != 1 || !strings.HasSuffix(policies[0], "/other-project") {
		t.Errorf("the policies left are %v", policies)
	}
}

func TestPlanNamesEvictedMembers(t *testing.T) {
	t.Parallel()
	const evicted, spared = cy + " as " + publisher, bob + " as " + subscriber
	onlyAnn := quoted([]string{ann})
	for name, test := range map[string]struct {
		blocks, args []string
		policy       bool
	}{
		"binding":  {blocks: []string{bindingOf("new", onlyAnn)}},
		"targeted": {blocks: []string{bindingOf("new", onlyAnn)}, args: []string{"-target=google_pubsub_topic_iam_binding.new"}},
		"deferred": {blocks: []string{late, bindingOf("new", onlyAnn, `for_each = { for k in ["k"] : k => k if terraform_data.late.id != "" }`)}},
		"policy": {policy: true, blocks: []string{
			iamBlock("policy", "new", "policy_data = "+quoted(quoted(policy{Bindings: []binding{{Role: publisher, Members: []string{ann}}}}))),
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			x := newProject(t, "").tenon()
			x.configure(logsTopic)
			x.apply()
			x.must(x.grant(logs, binding{Role: publisher, Members: []string{ann, cy}}))
			x.must(x.grant(logs, binding{Role: subscriber, Members: []string{bob}}))

			x.configure(append(test.blocks, logsTopic)...)
			for _, out := range []string{x.run(append([]string{"plan", "-out=saved", "-converge"}, test.args...)...), x.run("show", "saved")} {
				wantPhrases(t, out, evicted)
				if strings.Contains(out, ann+" as ") || strings.Contains(out, spared) != test.policy {
					t.Errorf("the wrong members are named:\n%s", out)
				}
			}
			x.wantHolders(logs, publisher, ann, cy)
			if _, out, code := x.try("apply", "saved"); code == 3 && name == "deferred" {
				x.wantHolders(logs, publisher, ann, cy) // an eviction in a later round needs its own approval
				x.apply()
			} else if code != 0 {
				t.Fatal(out)
			}
			x.wantHolders(logs, publisher, ann)
		})
	}
}

func TestRivalBindingsLoseNobody(t *testing.T) {
	t.Parallel()
	x := newProject(t, "").tenon()
	x.configure(logsTopic, bindingOf("each", "[each.key]", "for_each = toset("+quoted([]string{ann, bob, cy})+")"))
	wantPhrases(t, x.apply(), "Resources disagree about a policy")
	x.wantHolders(logs, publisher, ann, bob, cy)
}

func TestManyMembersBesideAnotherEditor(t *testing.T) {
	t.Parallel()
	x := newProject(t, "").tenon()
	x.configure(logsTopic)
	x.apply()
	weekdays := binding{Role: "roles/pubsub.viewer", Members: []string{cy}, Condition: map[string]string{"title": "weekdays", "expression": "true"}}
	x.must(x.grant(logs, weekdays))

	// The editor cuts in after every read until tenon has met a conflict, and then after
	// every fifth. So an etag is stale however the members are batched.
	var editing sync.Mutex
	var conflicted atomic.Bool
	var reads int
	var edits []string
	interfere := func(r sim.Request) {
		if r.Status == http.StatusConflict {
			conflicted.Store(true)
		}
		if !strings.HasSuffix(r.Path, ":getIamPolicy") || !editing.TryLock() {
			return
		}
		defer editing.Unlock()
		if reads++; reads%5 == 0 || !conflicted.Load() {
			edits = append(edits, fmt.Sprintf("user:other%d@example.com", reads))
			if err := x.grant(logs, binding{Role: subscriber, Members: edits[len(edits)-1:]}); err != nil {
				t.Error(err)
			}
		}
	}
	x.observe.Store(&interfere)
	x.configure(logsTopic, member("many", `"user:u${count.index}@example.com"`, "count = 200"))
	x.apply()
	editing.Lock()

	var want []string
	for i := range 200 {
		want = append(want, fmt.Sprintf("user:u%d@example.com", i))
	}
	x.wantHolders(logs, publisher, want...)
	x.wantHolders(logs, subscriber, edits...)
	live, err := x.policyOf(logs)
	x.must(err)
	if !slices.ContainsFunc(live.Bindings, func(b binding) bool { return quoted(b) == quoted(weekdays) }) {
		t.Errorf("the conditional binding is gone from %v", live)
	}
	writes := map[int]int{http.StatusOK: -len(edits) - 1}
	for _, r := range x.sandbox.World.Requests() {
		if strings.HasSuffix(r.Path, ":setIamPolicy") {
			writes[r.Status]++
		}
	}
	t.Logf("tenon's writes by status: %v; the editor's: %d", writes, len(edits))
	if writes[http.StatusConflict] == 0 || writes[http.StatusOK] >= 200 {
		t.Error("there should have been conflicts, and fewer writes than members")
	}
}

func TestAReplacedAccountGetsItsGrantsBack(t *testing.T) {
	t.Parallel()
	const account = "google_service_account.worker"
	for name, block := range map[string]string{
		"member":  member("it", account+".member"),
		"binding": bindingOf("it", "["+account+".member]"),
		"policy":  iamBlock("policy", "it", `policy_data = jsonencode({ bindings = [{ role = "`+publisher+`", members = [`+account+`.member] }] })`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			x := newProject(t, "").tenon()
			x.configure(logsTopic, block, `resource "google_service_account" "worker" { account_id = "order-worker" }`)
			wantPhrases(t, x.apply(), `+ member = "`+worker+`"`)
			x.apply("-replace=" + account)
			x.wantHolders(logs, publisher, worker)
			x.wantNoChanges()
		})
	}
}
