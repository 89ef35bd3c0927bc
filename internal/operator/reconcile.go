package operator

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	core "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/tenon-iac/tenon/internal/aso"
)

const (
	stepTimeout = 2 * time.Minute
	// An object that Azure refuses is tried again after a wait that doubles between these.
	firstRetry, lastRetry = 250 * time.Millisecond, 3 * time.Minute
	// waitingGrace is how long an object waits for another before its status says so.
	waitingGrace = time.Second
	// maxNote is the most that an event's text may hold.
	maxNote = 1024
)

// reconciler serves all kinds from one queue.
type reconciler struct {
	live        client.Client
	cached      client.Reader
	events      events.EventRecorder
	settings    *settings
	credentials *aso.Credentials
	metrics     *metrics
	readers     *readers
	retries     workqueue.TypedRateLimiter[aso.Key]
	// awaited holds, by key, the message of a new object's wait that is not yet stored.
	awaited sync.Map
	// census is the latest. The kinds that it serves never change.
	census atomic.Pointer[census]
	// storedVersions holds the storage version of each revision of ASO's CRDs that was needed.
	storedVersions sync.Map
}

func newReconciler(live client.Client, cached client.Reader, recorder events.EventRecorder, s *settings, m *metrics) *reconciler {
	return &reconciler{
		live: live, cached: cached, events: recorder, settings: s, credentials: s.credentials(m.transport()), metrics: m,
		readers: newReaders(), retries: workqueue.NewTypedItemExponentialFailureRateLimiter[aso.Key](firstRetry, lastRetry),
	}
}

// blank is an empty object of a served kind, at the stored version.
func blank(kind string) *unstructured.Unstructured {
	k, u := aso.KindByID(kind), &unstructured.Unstructured{}
	u.SetGroupVersionKind(schema.GroupVersionKind{Group: k.Group, Version: k.Stored(), Kind: k.Name})
	return u
}

func objectKey(key aso.Key) client.ObjectKey {
	return client.ObjectKey{Namespace: key.Namespace, Name: key.Name}
}

// Reconcile implements reconcile.TypedReconciler.
func (r *reconciler) Reconcile(ctx context.Context, key aso.Key) (reconcile.Result, error) {
	r.readers.forget(key)
	// Not from the cache: a stale copy would lack the last step's operation, or
	// a reconcile-policy that was set just before the deletion.
	stored := blank(key.Kind)
	if err := r.live.Get(ctx, objectKey(key), stored); err != nil {
		r.retries.Forget(key)
		r.awaited.Delete(key)
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	if r.leftToASO(stored) {
		return reconcile.Result{RequeueAfter: longestPoll}, nil
	}
	if err := r.spellName(ctx, aso.KindByID(key.Kind), stored); err != nil {
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	before, err := decode(stored)
	if err != nil {
		return reconcile.Result{}, err
	}
	world := &cluster{reconciler: r, reader: key, deleting: before.Deleting()}
	o, result, err := r.advance(ctx, world, stored, before)
	if err == nil && r.passing(before, o, result.Outcome) {
		return reconcile.Result{RequeueAfter: waitingGrace, Priority: new(handler.LowPriority)}, nil
	}
	if err == nil {
		err = r.store(ctx, stored, before, o, result.Outcome)
	}
	switch {
	case ctx.Err() != nil:
		return reconcile.Result{}, nil // The next leader repeats the step.
	case apierrors.IsConflict(err), errors.Is(err, errStaleOwner):
		return reconcile.Result{RequeueAfter: firstRetry}, nil
	case apierrors.IsNotFound(err):
		return reconcile.Result{}, nil
	case err != nil:
		r.event(stored, core.EventTypeWarning, aso.ReasonFailed, "Cannot store the object: "+err.Error())
		return reconcile.Result{}, err
	}
	r.announce(ctx, stored, before.Status.Ready, o, result)
	if result.Outcome == aso.Waiting && world.polls {
		return reconcile.Result{RequeueAfter: min(r.retries.When(key), longestPoll), Priority: new(handler.LowPriority)}, nil
	}
	return reconcile.Result{RequeueAfter: r.nextStep(key, result), Priority: new(0)}, nil
}

// advance takes a step. If that only takes ownership of a new object's resource, it stores
// that along with the finalizer, which saves a write, and takes the next.
func (r *reconciler) advance(ctx context.Context, world *cluster, stored *unstructured.Unstructured, before *aso.Object) (*aso.Object, aso.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	o := before.Clone()
	result := aso.Step(ctx, o, world, r.credentials.For(o, world))
	// The mark is stored with the resource's ID, and so before the first write to Azure.
	if o.Metadata.Annotations[aso.IDAnnotation] != "" && !o.Deleting() {
		o.Metadata.Annotations[managerAnnotation] = tenonsMark
	}
	if result.Outcome != aso.UnderWay || result.After > 0 || before.Status.ID != "" || o.Status.ID == "" {
		return o, result, nil
	}
	o.Metadata.Annotations[ownerAnnotation] = o.Metadata.UID
	if err := r.storeMetadata(ctx, stored, before, o); err != nil {
		return nil, result, err
	}
	before.Metadata = o.Clone().Metadata
	return o, aso.Step(ctx, o, world, r.credentials.For(o, world)), nil
}

// passing reports whether a new object's wait may be over too soon to be worth
// storing. Most that are applied together wait for a moment, and writes to the
// API server are the greater part of what they cost.
func (r *reconciler) passing(before, o *aso.Object, outcome aso.Outcome) bool {
	last, _ := r.awaited.LoadAndDelete(o.Key())
	if outcome != aso.Waiting || before.Status.Ready.Type != "" || o.Status.ID != "" || last == o.Status.Ready.Message {
		return false
	}
	r.awaited.Store(o.Key(), o.Status.Ready.Message)
	return true
}

// announce logs a change in the Ready condition, and makes events of it and of the notices.
func (r *reconciler) announce(ctx context.Context, stored *unstructured.Unstructured, was aso.Condition, o *aso.Object, result aso.Result) {
	for _, notice := range result.Notices {
		r.event(stored, core.EventTypeWarning, notice.Reason, notice.Message)
	}
	now := o.Status.Ready
	if result.Outcome == aso.Released {
		now = aso.Condition{Reason: "Released", Severity: aso.Info}
	}
	r.metrics.steps.WithLabelValues(o.Kind, now.Reason).Inc()
	if now.Reason == was.Reason && now.ObservedGeneration == was.ObservedGeneration {
		return
	}
	log.FromContext(ctx).Info(now.Reason, "object", o.Key().String(), "id", o.Status.ID, "message", now.Message)
	switch {
	case now.True():
		r.event(stored, core.EventTypeNormal, now.Reason, o.Status.ID+" is ready.")
	case now.Severity != aso.Info:
		r.event(stored, core.EventTypeWarning, now.Reason, now.Message)
	}
}

func (r *reconciler) event(about *unstructured.Unstructured, kind, reason, note string) {
	r.events.Eventf(about, nil, kind, reason, "Reconcile", "%s", strings.ToValidUTF8(note[:min(len(note), maxNote)], ""))
}

// nextStep is the wait before an object's next step, or zero if only a change wakes it.
func (r *reconciler) nextStep(key aso.Key, result aso.Result) time.Duration {
	switch result.Outcome {
	case aso.UnderWay:
		// The retries stand, or an operation that always fails would start again at once.
		return max(result.After, time.Millisecond)
	case aso.Disturbed, aso.Blocked:
		return max(result.After, wait.Jitter(r.retries.When(key), 0.25))
	}
	r.retries.Forget(key)
	if result.Outcome == aso.Released {
		return 0
	}
	return wait.Jitter(r.settings.resync, 0.1)
}
