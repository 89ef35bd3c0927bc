package operator

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/yaml"

	"github.com/tenon-iac/tenon/internal/aso"
	"github.com/tenon-iac/tenon/internal/sandbox"
	"github.com/tenon-iac/tenon/internal/sandbox/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/sandboxtest"
	"github.com/tenon-iac/tenon/internal/testkit"
)

// asOperator makes the test program act as tenon-operator, so that tests can
// kill it, with no second build, and under the race detector if they are.
const asOperator = "TENON_TEST_AS_OPERATOR"

// patience is generous because it is only spent on a failure.
const patience = 2 * time.Minute

var morePattern = flag.String("crd-pattern", "", "Install these kinds too in the control plane that tests share.")

var shared struct {
	sync.Mutex
	plane *controlPlane
}

func TestMain(m *testing.M) {
	if os.Getenv(asOperator) != "" {
		os.Exit(Main(os.Args[1:]))
	}
	log.SetLogger(logr.Discard())
	// The tests mostly wait, so all run at once however few the cores. Much of the
	// servers' time would go to collecting garbage.
	if err := errors.Join(flag.Set("test.parallel", "8"), os.Setenv("GOGC", "400")); err != nil {
		panic(err)
	}
	code := m.Run()
	if shared.plane != nil {
		shared.plane.stop()
	}
	os.Exit(code)
}

// controlPlane is a real kube-apiserver and etcd on loopback.
type controlPlane struct {
	client.Client
	env *envtest.Environment
	dir string
	// admin and account are kubeconfigs. The second has only the rights in deploy/rbac.yaml.
	admin, account string
}

const unusedAPIs = "autoscaling/v1=false,autoscaling/v2=false,batch/v1=false,certificates.k8s.io/v1=false," +
	"node.k8s.io/v1=false,policy/v1=false,resource.k8s.io/v1=false"

func startControlPlane(t testing.TB) *controlPlane {
	t.Helper()
	env := &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: patience, ControlPlaneStopTimeout: patience}
	env.ControlPlane.KubectlPath = testkit.Peer(t, "kubectl")
	env.ControlPlane.Etcd = &envtest.Etcd{Path: testkit.Peer(t, "etcd")}
	server := env.ControlPlane.GetAPIServer()
	server.Path = testkit.Peer(t, "kube-apiserver")
	server.Configure().Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").
		Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement").
		// Neither bears on the operator, and both are costly to start.
		Set("enable-priority-and-fairness", "false").Set("runtime-config", unusedAPIs).
		// A webhook's Service then has no address at all, as when its pods are gone.
		Set("enable-aggregator-routing", "true")
	// A cache for each version of each kind takes most of the server's CPU. A real
	// cluster has them, and so does the benchmark.
	if _, benchmark := t.(*testing.B); !benchmark {
		server.Configure().Set("watch-cache", "false")
	}
	config, err := env.Start()
	must(t, err)
	p := &controlPlane{env: env}
	p.dir, err = os.MkdirTemp("", "tenon-operator-")
	must(t, err)
	p.Client, err = newClient(config)
	must(t, err)
	p.admin = p.kubeconfig(t, "admin", envtest.User{Name: "admin", Groups: []string{"system:masters"}})
	p.account = p.kubeconfig(t, "account", envtest.User{Name: "system:serviceaccount:tenon-system:tenon-operator"})
	return p
}

func (p *controlPlane) stop() {
	if err := errors.Join(p.env.Stop(), os.RemoveAll(p.dir)); err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
}

func (p *controlPlane) kubeconfig(t testing.TB, file string, who envtest.User) string {
	user, err := p.env.AddUser(who, nil)
	must(t, err)
	text, err := user.KubeConfig()
	must(t, err)
	must(t, os.WriteFile(filepath.Join(p.dir, file), text, 0o600))
	return filepath.Join(p.dir, file)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// scene is one test's namespace and sandbox.
type scene struct {
	*controlPlane
	t         testing.TB
	namespace string
	sandbox   *sandbox.Sandbox
	// kinds are those whose objects the test follows.
	kinds []*aso.Kind
}

// kindID takes an ID, the name of a standard kind, or a name with its group, as in Vault.keyvault.
func kindID(name string) string {
	return cmp.Or(aso.KindByID(name), aso.StandardKind(name), aso.KindByID(name+".azure.com")).ID()
}

var scenes atomic.Int32

// newScene is on the control plane that tests share, with deploy/ and some more kinds installed.
func newScene(t testing.TB, o sandbox.Options) *scene {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.plane != nil {
		return sceneOn(t, shared.plane, o)
	}
	shared.plane = startControlPlane(t)
	s := sceneOn(t, shared.plane, o)
	s.install()
	s.wantExit(s.program("install", "-kubeconfig="+s.admin, "-crd-pattern="+servicesPattern+";"+*morePattern), 0, "tenon serves")
	return s
}

func sceneOn(t testing.TB, p *controlPlane, o sandbox.Options) *scene {
	s := &scene{controlPlane: p, t: t, sandbox: sandboxtest.Start(t, o), kinds: aso.StandardKinds()}
	return s.inNewNamespace()
}

func (s scene) inNewNamespace() *scene {
	s.namespace = fmt.Sprintf("team-%d", scenes.Add(1))
	must(s.t, s.Create(s.t.Context(), &core.Namespace{ObjectMeta: meta.ObjectMeta{Name: s.namespace}}))
	return &s
}

func (s *scene) install() {
	s.t.Helper()
	s.kubectl("", "apply", "--namespace=", "-k", filepath.Join(testkit.Root(s.t), "deploy"))
	s.awaitCRDs()
}

func (s *scene) awaitCRDs() {
	s.t.Helper()
	s.eventually("the CRDs to be served", func() error {
		for _, k := range s.kinds {
			if _, err := s.list(k.ID()); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *scene) tryKubectl(stdin string, args ...string) (string, error) {
	cmd := exec.Command(s.env.ControlPlane.KubectlPath, append([]string{"--kubeconfig", s.admin, "--namespace", s.namespace}, args...)...)
	cmd.Stdin, cmd.Env = strings.NewReader(stdin), []string{"HOME=" + s.dir}
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (s *scene) kubectl(stdin string, args ...string) string {
	s.t.Helper()
	out, err := s.tryKubectl(stdin, args...)
	if err != nil {
		s.t.Fatalf("kubectl %v: %v\n%s", args, err, out)
	}
	return out
}

// apply and delete spare the start of a kubectl.
func (s *scene) apply(manifests ...string) {
	s.t.Helper()
	for _, u := range s.parse(manifests...) {
		must(s.t, s.Apply(s.t.Context(), client.ApplyConfigurationFromUnstructured(u), client.FieldOwner("test"), client.ForceOwnership))
	}
}

// delete does not wait, and passes over what is absent.
func (s *scene) delete(manifests ...string) {
	s.t.Helper()
	for _, u := range s.parse(manifests...) {
		must(s.t, client.IgnoreNotFound(s.Delete(s.t.Context(), u)))
	}
}

func (s *scene) parse(manifests ...string) (objects []*unstructured.Unstructured) {
	s.t.Helper()
	for text := range strings.SplitSeq(strings.Join(manifests, "\n---\n"), "\n---\n") {
		var document map[string]any
		if must(s.t, yaml.Unmarshal([]byte(text), &document)); document != nil {
			u := s.unstructured(document)
			u.SetNamespace(s.namespace)
			objects = append(objects, u)
		}
	}
	return objects
}

// file is a manifest of the repository, for whatever namespace.
func (s *scene) file(path string) string {
	text, err := os.ReadFile(filepath.Join(testkit.Root(s.t), path))
	must(s.t, err)
	return strings.ReplaceAll(string(text), "  namespace: default\n", "")
}

func (s *scene) eventually(what string, check func() error) {
	s.t.Helper()
	deadline := time.Now().Add(patience)
	// A long wait makes few checks, since each takes CPU from what it waits for.
	for err, pause := check(), 100*time.Millisecond; err != nil; err, pause = check(), min(pause*3/2, time.Second) {
		if time.Now().After(deadline) {
			s.t.Fatalf("waiting for %s: %v", what, err)
		}
		time.Sleep(pause)
	}
}

func (s *scene) list(kind string) ([]unstructured.Unstructured, error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(blank(kindID(kind)).GroupVersionKind())
	err := s.List(s.t.Context(), list, client.InNamespace(s.namespace))
	return list.Items, err
}

// objects lists one kind at a time, so that a check can stop at the first that fails it.
func (s *scene) objects(yield func(*aso.Object) bool) {
	for _, k := range s.kinds {
		items, err := s.list(k.ID())
		must(s.t, err)
		for _, u := range items {
			o, err := aso.Decode(u.Object)
			if must(s.t, err); !yield(o) {
				return
			}
		}
	}
}

func (s *scene) get(kind, name string) *aso.Object {
	s.t.Helper()
	u := blank(kindID(kind))
	must(s.t, s.Get(s.t.Context(), client.ObjectKey{Namespace: s.namespace, Name: name}, u))
	o, err := aso.Decode(u.Object)
	must(s.t, err)
	return o
}

func (s *scene) awaitReady() (all []*aso.Object) {
	s.t.Helper()
	s.eventually("every object to be ready", func() error {
		all = nil
		for o := range s.objects {
			all = append(all, o)
			if c := o.Status.Ready; !c.True() || c.ObservedGeneration != o.Metadata.Generation || o.Status.Memo.Version == 0 {
				return fmt.Errorf("%s: %+v", o.Key(), c)
			}
		}
		return nil
	})
	return all
}

func (s *scene) awaitReason(kind, name, reason, message string) {
	s.t.Helper()
	s.eventually(name+" to say "+reason, func() error {
		if c := s.get(kind, name).Status.Ready; c.Reason != reason || !strings.Contains(c.Message, message) {
			return fmt.Errorf("%+v", c)
		}
		return nil
	})
}

// awaitCount waits until only so many objects are left.
func (s *scene) awaitCount(count int) {
	s.t.Helper()
	s.eventually("objects to go", func() error {
		left := 0
		for o := range s.objects {
			if left++; left > count {
				return fmt.Errorf("%s: %+v", o.Key(), o.Status.Ready)
			}
		}
		return nil
	})
}

// awaitEmpty waits until neither the namespace nor Azure holds anything.
func (s *scene) awaitEmpty() {
	s.t.Helper()
	s.awaitCount(0)
	if left := azure.ResourceIDs(s.sandbox.World.Store); len(left) > 0 {
		s.t.Errorf("Azure still has %v", left)
	}
}

// send acts on Azure behind the operator's back.
func (s *scene) send(method, id, body string) sandboxtest.Answer {
	s.t.Helper()
	return sandboxtest.Send(s.t, s.sandbox, method, "https://"+azure.ManagementHost+id+"?api-version=2024-01-01", body, "Authorization", "Bearer "+azure.AdminToken())
}

// requests counts, by path in lower case, the requests with a method that Azure accepted.
func (s *scene) requests(method string) map[string]int {
	counts := map[string]int{}
	for _, r := range s.sandbox.World.Requests() {
		if r.Method == method && r.Status < http.StatusMultipleChoices {
			counts[strings.ToLower(r.Path)]++
		}
	}
	return counts
}
