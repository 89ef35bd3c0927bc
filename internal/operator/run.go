package operator

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	runtimemetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/tenon-iac/tenon/internal/aso"
)

// options are the flags of the operator proper.
type options struct {
	namespace       string
	elect           bool
	metrics, health string
	workers         int
	checkPeriod     time.Duration
}

var (
	errNewSettings = errors.New("the settings have changed; stopping, to be started again with them")
	errNewKinds    = errors.New("the installed kinds have changed; stopping, to be started again with them")
)

func (o *options) run(ctx context.Context, config *rest.Config) error {
	if o.workers < 1 || o.checkPeriod <= 0 {
		return errors.New("-workers and -check-period must be above zero")
	}
	live, err := newClient(config)
	if err != nil {
		return err
	}
	found, err := takeCensus(ctx, live)
	if err != nil {
		return err
	}
	if err := found.checkServes(); err != nil {
		return err
	}
	s, err := readSettings(ctx, live, o.namespace)
	if err != nil {
		return err
	}
	s.describe(log.Log)
	log.Log.Info("Kinds", "served", len(found.served), "leftToASO", len(found.asos))
	mgr, r, err := o.newManager(config, live, s, found)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go func() { stop(o.keepWatch(ctx, r)) }()
	err = mgr.Start(ctx)
	cause := context.Cause(ctx)
	if _, refused := errors.AsType[*notAlone](cause); refused {
		return cause
	}
	if errors.Is(cause, errNewSettings) || errors.Is(cause, errNewKinds) {
		log.Log.Info(cause.Error())
	}
	return err
}

func (o *options) newManager(config *rest.Config, live client.Client, s *settings, found *census) (manager.Manager, *reconciler, error) {
	namespaces := map[string]cache.Config{}
	for _, namespace := range s.list(targetNamespaces) {
		namespaces[namespace] = cache.Config{}
	}
	mgr, err := manager.New(config, manager.Options{
		Scheme:         live.Scheme(),
		Cache:          cache.Options{DefaultNamespaces: namespaces, DefaultTransform: trim},
		LeaderElection: o.elect, LeaderElectionID: name, LeaderElectionNamespace: o.namespace, LeaderElectionReleaseOnCancel: true,
		Metrics: metricsserver.Options{BindAddress: o.metrics}, HealthProbeBindAddress: o.health,
	})
	if err != nil {
		return nil, nil, err
	}
	r := newReconciler(live, mgr.GetCache(), mgr.GetEventRecorder(name), s, newMetrics(runtimemetrics.Registry))
	r.census.Store(found)
	c, err := controller.NewTyped("azure", mgr, controller.TypedOptions[aso.Key]{Reconciler: r, MaxConcurrentReconciles: o.workers})
	if err != nil {
		return nil, nil, err
	}
	synced := func(req *http.Request) error {
		if !mgr.GetCache().WaitForCacheSync(req.Context()) {
			return errors.New("the caches are not filled yet")
		}
		return nil
	}
	return mgr, r, errors.Join(r.watch(c, mgr.GetCache()), mgr.AddHealthzCheck("running", healthz.Ping), mgr.AddReadyzCheck("caches", synced))
}

// keepWatch returns when the operator must stop: its kinds or its settings differ.
func (o *options) keepWatch(ctx context.Context, r *reconciler) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(o.checkPeriod):
		}
		found, err := takeCensus(ctx, r.live)
		if err == nil {
			if err := found.checkSame(r.census.Load()); err != nil {
				return err
			}
			r.census.Store(found)
		}
		values, unread := settingValues(ctx, r.live, o.namespace)
		if unread == nil && !maps.Equal(values, r.settings.values) {
			return errNewSettings
		}
		if err := errors.Join(err, unread); err != nil && ctx.Err() == nil {
			log.Log.Error(err, "cannot check the cluster; trying again")
		}
	}
}
