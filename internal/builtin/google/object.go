package google

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/cloud/gcp"
)

// object describes a type that lives in a project under a resource name, which
// is also its id. Its methods are the hooks that most such types share.
type object struct {
	service gcp.Service
	form    form
	// labels is where the type keeps its labels, if it has any.
	labels labelling
	// location is the default for a location in the form.
	location func(*client) string
	// parent is the attribute, if any, that names the object which holds this one.
	// Given in full, it decides the project and the location.
	parent string
	// listedAs is the field of a listing, for a type of which the API may say
	// "forbidden" when it means "not found".
	listedAs string
	// replicated is set for a type whose reads may miss a new object for a
	// while, even after one has found it.
	replicated bool
}

// declare completes a type with project, deletion_policy and labels, and with
// the shared hook for each that it has none of its own for.
func (o object) declare(t resource) *resource {
	own := t
	t.Fields = slices.Concat(t.Fields, o.labels.fields(), []kit.Field{
		kit.Local("project").Same(sameResource).ForceNew(),
		kit.Local("deletion_policy").Check(checkDeletionPolicy),
	})
	if own.Read == nil {
		own.Read = o.read
	}
	if own.Delete == nil {
		own.Delete = o.delete
	}
	if own.Import == nil {
		t.Import = o.importByName
	}
	t.Plan = func(ctx context.Context, c *client, p *kit.Plan) error {
		p.Set("deletion_policy", c.plannedDeletionPolicy(p.Config))
		o.labels.plan(c, p)
		if err := o.place(c, &p.Subject); err != nil || own.Plan == nil {
			return err
		}
		return own.Plan(ctx, c, p)
	}
	t.Read = func(ctx context.Context, c *client, op *kit.Op) (kit.Doc, error) {
		doc, err := own.Read(ctx, c, op)
		if !op.Has("deletion_policy") {
			op.Set("deletion_policy", c.settings.String("deletion_policy"))
		}
		o.labels.read(op, doc)
		return doc, err
	}
	t.Protect = func(prior kit.Values) error {
		if prior.String("deletion_policy") == "PREVENT" {
			return kit.Invalid("deletion_policy", "Object is protected",
				`%s cannot be destroyed or replaced while deletion_policy is "PREVENT". Set it to "DELETE" and apply that first.`, prior.String("id"))
		}
		if own.Protect == nil || abandoned(prior) {
			return nil
		}
		return own.Protect(prior)
	}
	t.Delete = func(ctx context.Context, c *client, op *kit.Op) error {
		if abandoned(op.Values) {
			return nil
		}
		return own.Delete(ctx, c, op)
	}
	return &t
}

func abandoned(v kit.Values) bool { return v.String("deletion_policy") == "ABANDON" }

func checkDeletionPolicy(policy string) error {
	if !slices.Contains([]string{"DELETE", "PREVENT", "ABANDON"}, policy) {
		return errors.New("must be DELETE, PREVENT or ABANDON")
	}
	return nil
}

func (c *client) plannedDeletionPolicy(config kit.Values) any {
	if config.Lacks("deletion_policy") {
		return c.settings.String("deletion_policy")
	}
	return config.Get("deletion_policy")
}

func (o object) defaults(c *client) parts {
	defaults := parts{"project": c.settings.String("project")}
	if o.location != nil {
		defaults["location"] = o.location(c)
	}
	return defaults
}

// place gives a new object the provider's project and location where it names
// none. An object that exists stays where it is when those change.
func (o object) place(c *client, s *kit.Subject) error {
	if !s.IsNew() || !s.Known(o.parent) {
		return nil
	}
	defaults, home := o.defaults(c), form(parentOf(parentOf(string(o.form)))).match(s.String(o.parent))
	for _, name := range []string{"project", "location"} {
		value, applies := defaults[name]
		switch value = cmp.Or(home[name], value); {
		case home != nil && s.Config.Has(name) && lastPart(s.String(name)) != value:
			return kit.Invalid(name, "Conflicting arguments", "%s differs from the one in %s. Remove it.", name, o.parent)
		case !applies || !s.Config.Lacks(name):
		case value == "":
			return noDefault(name)
		default:
			s.Set(name, value)
		}
	}
	return nil
}

func noDefault(attribute string) error {
	fallback := "project in the provider block or GOOGLE_PROJECT"
	if attribute == "location" {
		fallback = "zone (for GKE) or region in the provider block"
	}
	return kit.Invalid(attribute, "No "+attribute, "Set %s here, or set %s.", attribute, fallback)
}

// find reads an object, or nil if it is certain that there is none.
func (o object) find(ctx context.Context, c *client, name string) (kit.Doc, error) {
	doc, err := c.get(ctx, o.service, name)
	if o.listedAs == "" || gcp.Code(err) != http.StatusForbidden {
		return doc, err
	}
	list := gcp.Request{Service: o.service, Name: parentOf(name), Query: url.Values{"pageSize": {"100"}}} // the most; the default is 20
	all, listErr := gcp.List[kit.Doc](ctx, c.api, list, o.listedAs)
	if listErr != nil || slices.ContainsFunc(all, func(d kit.Doc) bool {
		return strings.EqualFold(lastPart(d.String("name")), lastPart(name)) || d.String("uniqueId") == lastPart(name)
	}) {
		return nil, err
	}
	return nil, nil
}

// confirmations is how many reads of a replicated object must agree.
const confirmations = 4

// read gives nil only if enough reads miss the object: many for one that was
// just created, several for a replicated one, and else one.
func (o object) read(ctx context.Context, c *client, op *kit.Op) (kit.Doc, error) {
	attempts := 1
	switch {
	case op.JustCreated():
		attempts = lagAttempts
	case o.replicated:
		attempts = confirmations
	}
	pace := c.api.Backoff()
	for attempt := 1; ; attempt++ {
		doc, err := o.find(ctx, c, op.ID())
		missed := doc == nil && (err == nil || unheardOf(err))
		if !missed || attempt == attempts {
			return doc, err
		}
		if err := pace.Wait(ctx); err != nil {
			return nil, err
		}
	}
}

func (o object) delete(ctx context.Context, c *client, op *kit.Op) error {
	return ignoreNotFound(o.insist(ctx, c, gcp.Request{Method: http.MethodDelete, Service: o.service, Name: op.ID()}, nil))
}

// insist sends a request about an object that should exist. For a replicated
// one, it takes "not found" for an answer only when that comes several times.
func (o object) insist(ctx context.Context, c *client, req gcp.Request, out any) error {
	return c.retry(ctx, confirmations,
		func() error { return c.api.Do(ctx, req, out) },
		func(err error) bool { return o.replicated && gcp.IsNotFound(err) })
}

func (o object) importByName(_ context.Context, c *client, op *kit.Op, id string) error {
	found, err := o.form.parse(id, o.defaults(c))
	found.store(&op.Subject)
	op.Set("id", o.form.fill(found.get))
	return err
}

// reserve checks that nothing has the name yet, and journals it.
func (o object) reserve(ctx context.Context, c *client, op *kit.Op, name string) error {
	switch live, err := o.find(ctx, c, name); {
	case err != nil:
		return err
	case live != nil:
		return alreadyExists(name)
	}
	return op.Creating(name)
}

func alreadyExists(name string) error {
	return fmt.Errorf("%s already exists; to manage it here, add an import block with that id", name)
}

// insert sends the request that creates an object whose name was reserved. If
// an attempt may have got through, an object of that name is that attempt's
// work, and must reach the state however the last attempt ended.
func (o object) insert(ctx context.Context, c *client, name string, req gcp.Request, out any) error {
	req.Service = o.service
	err := c.api.Do(ctx, req, out)
	if !gcp.InDoubt(err) {
		return err
	}
	if gcp.Code(err) == http.StatusConflict {
		return nil // it may not be readable yet
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastLook)
	defer cancel()
	if live, _ := o.find(ctx, c, name); live != nil {
		return nil
	}
	return err
}

// lastLook bounds a read that is worth making even after a timeout.
const lastLook = 10 * time.Second

// create makes an object with one request, and waits until it can be read.
func (o object) create(ctx context.Context, c *client, op *kit.Op, name string, req gcp.Request) error {
	if err := o.reserve(ctx, c, op, name); err != nil {
		return err
	}
	if err := o.insert(ctx, c, name, req, nil); err != nil {
		return err
	}
	op.Created(name)
	return o.await(ctx, c, name)
}

// await waits for a new object, which replicas may not know of yet.
func (o object) await(ctx context.Context, c *client, name string) error {
	err := c.retry(ctx, lagAttempts, func() error {
		return c.api.Do(ctx, gcp.Request{Service: o.service, Name: name}, nil)
	}, unheardOf)
	if unheardOf(err) || err != nil && ctx.Err() != nil {
		return fmt.Errorf("%w: %w", kit.ErrUnseen, err)
	}
	return err
}

// live reads an object that is about to be changed.
func (o object) live(ctx context.Context, c *client, name string) (kit.Doc, error) {
	doc := kit.Doc{}
	if err := o.insist(ctx, c, gcp.Request{Service: o.service, Name: name}, &doc); err != nil {
		return nil, cmp.Or(ignoreNotFound(err), fmt.Errorf("%s has been deleted since the plan was made; plan again", name))
	}
	return doc, nil
}

// patch is the usual update: the live object with the changes merged in, and a
// mask. Pub/Sub wants both inside the body, the object under envelope.
func (o object) patch(envelope string) func(context.Context, *client, *kit.Op) error {
	return func(ctx context.Context, c *client, op *kit.Op) error {
		mask := strings.Join(op.Mask(), ",")
		if mask == "" {
			return nil
		}
		live, err := o.live(ctx, c, op.ID())
		if err != nil {
			return err
		}
		req := gcp.Request{Method: http.MethodPatch, Service: o.service, Name: op.ID()}
		if envelope == "" {
			req.Body, req.Query = op.Merge(live), url.Values{"updateMask": {mask}}
		} else {
			req.Body = kit.Doc{envelope: op.Merge(live), "updateMask": mask}
		}
		return o.insist(ctx, c, req, nil)
	}
}

// filledIn is a block that is not implemented, and that the plugin reads into
// state whether or not it is configured.
func filledIn(name string) kit.Field { return kit.Carry(name, nil).Computed() }
