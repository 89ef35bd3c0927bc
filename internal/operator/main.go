// Package operator runs aso.Step on the objects of a Kubernetes cluster, and
// takes a cluster over from Azure Service Operator (ASO).
package operator

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/go-logr/logr"
	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/tenon-iac/tenon/internal/version"
)

// name is the operator's name as a writer of fields, a source of events and a lease.
const name = "tenon-operator"

const usage = `Usage:
  tenon-operator [options]            Reconcile the cluster's Azure objects
  tenon-operator kinds [options]      List the kinds that tenon can serve
  tenon-operator install [options]    Install or update kinds: their CRDs, and the operator's rights
  tenon-operator manifests [options]  Print those as manifests, for a cluster with no ASO
  tenon-operator handover [options]   Take the CRDs and objects over from ASO
  tenon-operator version

Options:
`

// Main runs the program and returns its exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.Usage = func() { fmt.Fprint(flags.Output(), usage); flags.PrintDefaults() }
	if len(args) == 1 && args[0] == "version" {
		fmt.Println(name, version.Build())
		return 0
	}
	command, args := commandIn(args, flags)
	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		return 0
	case err != nil:
		return 2
	case flags.NArg() > 0:
		fmt.Fprintf(os.Stderr, "There is no command %q.\n", flags.Arg(0))
		flags.Usage()
		return 2
	}
	logger := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil))
	log.SetLogger(logger)
	klog.SetLogger(logger)
	if err := command(ctx); err != nil {
		fmt.Fprintf(os.Stderr, "Error: %v\n", err)
		return 1
	}
	return 0
}

// commandIn is the command that args start with, and the arguments after it. It declares the command's flags.
func commandIn(args []string, flags *flag.FlagSet) (func(context.Context) error, []string) {
	onCluster := func(run func(context.Context, *rest.Config) error) func(context.Context) error {
		kubeconfig := flags.String("kubeconfig", "", "Use this `FILE`, not $KUBECONFIG, ~/.kube/config or the pod's service account.")
		return func(ctx context.Context) error {
			config, err := connect(*kubeconfig)
			if err != nil {
				return err
			}
			return run(ctx, config)
		}
	}
	in := &installer{out: os.Stdout}
	if len(args) > 0 {
		switch args[0] {
		case "kinds":
			in.declare(flags)
			return in.list, args[1:]
		case "manifests":
			in.declare(flags)
			return in.print, args[1:]
		case "install":
			in.declare(flags)
			return onCluster(in.run), args[1:]
		case "handover":
			in.declare(flags)
			return onCluster(handoverFlags(flags, in).run), args[1:]
		}
	}
	return onCluster(runFlags(flags).run), args
}

func (in *installer) declare(flags *flag.FlagSet) {
	flags.StringVar(&in.pattern, "crd-pattern", "", "The kinds, as a `PATTERN` such as 'keyvault.azure.com/*;storage.azure.com/StorageAccount*'.")
	flags.StringVar(&in.namespace, "namespace", "", "The `NAMESPACE` of the operator's service account. The default is where it has its rights already, or else "+defaultNamespace+".")
}

func runFlags(flags *flag.FlagSet) *options {
	o := &options{}
	flags.StringVar(&o.namespace, "namespace", cmp.Or(os.Getenv("POD_NAMESPACE"), defaultNamespace), "Keep the lease, and look for the settings, in this `NAMESPACE`.")
	flags.BoolVar(&o.elect, "leader-elect", true, "Work only while holding the lease.")
	flags.StringVar(&o.metrics, "metrics-address", "127.0.0.1:8080", "Serve /metrics on this `ADDRESS`, or not at all for 0.")
	flags.StringVar(&o.health, "health-address", "127.0.0.1:8081", "Serve /healthz and /readyz on this `ADDRESS`, or not at all for 0.")
	flags.IntVar(&o.workers, "workers", 16, "Work on at most `N` objects at once.")
	flags.DurationVar(&o.checkPeriod, "check-period", 10*time.Second, "Look for changed CRDs and settings once in this `DURATION`.")
	return o
}

func handoverFlags(flags *flag.FlagSet, in *installer) *handover {
	h := &handover{installer: in}
	flags.BoolVar(&h.dryRun, "dry-run", false, "Only check that every object can be handed over. ASO may still be running.")
	flags.BoolVar(&h.leaveOthers, "leave-other-kinds", false, "Go on although objects of ASO's other kinds will be left with no operator.")
	flags.DurationVar(&h.settle, "settle", 10*time.Second, "Give every API server and the garbage collector this `DURATION` to see each change.")
	return h
}

func connect(kubeconfig string) (*rest.Config, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("there is no cluster to use; outside a pod, set KUBECONFIG or pass -kubeconfig")
	}
	if err != nil {
		return nil, fmt.Errorf("finding the cluster: %w", err)
	}
	// The workers bound the load, and the API server shares itself out fairly.
	config.QPS, config.UserAgent = -1, name+"/"+version.Build()
	return config, nil
}

// newClient reads from the API server itself, not from a cache.
func newClient(config *rest.Config) (client.Client, error) {
	types := runtime.NewScheme()
	if err := errors.Join(scheme.AddToScheme(types), apiextensions.AddToScheme(types)); err != nil {
		return nil, err
	}
	return client.New(config, client.Options{Scheme: types})
}
