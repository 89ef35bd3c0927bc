package azurerm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/cloud/arm"
)

// inGroup starts the ID of anything that lies in a resource group.
const inGroup = "/subscriptions/{subscription}/resourceGroups/{resource_group_name}/providers/"

// resource describes a type that ARM manages with PUT, GET and DELETE on its ID.
//
// A top-level property whose name starts with "_" is not part of the resource's
// own JSON. It holds a side, or whatever enrich has fetched, for fields to name.
type resource struct {
	// id has a placeholder for each attribute that is part of it.
	id      arm.Template
	version string
	fields  []kit.Field
	// sides are single children that belong to the resource, by property name.
	sides map[string]side
	// naming replaces id for a type whose IDs are irregular.
	naming *naming

	slow   bool // writes get an hour rather than half
	patch  bool // updates use PATCH rather than PUT
	serial bool // only one write may run at a time under its parent
	// replicated is set for a type whose reads may miss a write for a while.
	replicated bool

	renamed  map[string]string
	validate func(config kit.Values) error
	plan     func(ctx context.Context, c *client, p *kit.Plan) error

	// prepare runs before a create or an update, and may edit the body.
	prepare func(ctx context.Context, t target, op *kit.Op, body kit.Doc) error
	// submit wraps the PUT that creates the resource.
	submit func(ctx context.Context, op *kit.Op, put func() error) error
	// finish runs after a create or an update.
	finish func(ctx context.Context, t target, op *kit.Op) error
	// enrich adds to the JSON that was read.
	enrich func(ctx context.Context, t target, op *kit.Op, doc kit.Doc) error
	// release runs before a delete.
	release func(ctx context.Context, t target, op *kit.Op) error
}

// side is a child with a fixed name, such as a storage account's blob service.
type side struct {
	path string
	// exists, if set, says from the resource's JSON whether it has this child.
	exists func(kit.Doc) bool
}

// naming converts between attributes, the id attribute and the ARM ID.
type naming struct {
	// choose gives the id attribute of a new object.
	choose func(ctx context.Context, c *client, op *kit.Op) (string, error)
	// locate finds the ARM ID of an id attribute, and sets the attributes that it holds.
	locate func(ctx context.Context, c *client, op *kit.Op, id string) (arm.ID, error)
}

func (r resource) declare() *declared {
	limit := 30 * time.Minute
	if r.slow {
		limit = time.Hour
	}
	return &declared{
		Fields: r.fields, Renamed: r.renamed, Validate: r.check, Plan: r.plan,
		Timeouts: kit.Timeouts{Create: limit, Read: 5 * time.Minute, Update: limit, Delete: limit},
		Create:   r.create, Read: r.read, Update: r.update, Delete: r.delete, Import: r.importByID, Await: r.await,
	}
}

// declareData declares the data source that finds such a resource by its names.
func (r resource) declareData() *declared {
	return &declared{
		Fields: r.fields, Renamed: r.renamed, Timeouts: kit.Timeouts{Read: 5 * time.Minute},
		Read: func(ctx context.Context, c *client, op *kit.Op) (kit.Doc, error) {
			id, err := c.fill(ctx, r.id, op.Values)
			if err != nil {
				return nil, err
			}
			op.Set("id", id.String())
			t := target{c, id, r.version}
			doc, err := t.get(ctx, "")
			if err != nil || doc == nil {
				return nil, cmp.Or(err, fmt.Errorf("%s does not exist; if this configuration creates it, refer to that resource or add depends_on", id))
			}
			return doc, r.complete(ctx, t, op, doc)
		},
	}
}

func (r resource) check(config kit.Values) error {
	if err := validateIdentity(config); err != nil || r.validate == nil {
		return err
	}
	return r.validate(config)
}

func (r resource) choose(ctx context.Context, c *client, op *kit.Op) (string, error) {
	if r.naming != nil {
		return r.naming.choose(ctx, c, op)
	}
	id, err := c.fill(ctx, r.id, op.Values)
	return id.String(), err
}

func (r resource) locate(ctx context.Context, c *client, op *kit.Op, text string) (target, error) {
	if r.naming != nil {
		id, err := r.naming.locate(ctx, c, op, text)
		return target{c, id, r.version}, err
	}
	id, names, err := r.id.Parse(text)
	if err != nil {
		return target{}, err
	}
	delete(names, "subscription")
	for attribute, name := range names {
		op.Set(attribute, name)
	}
	op.Set("id", id.String())
	return target{c, id, r.version}, nil
}

// write runs a change to an object, holding its parent's lock or else its own.
// Two blocks that name one object then cannot both find it missing and create it.
func (r resource) write(ctx context.Context, c *client, op *kit.Op, id string, change func(context.Context, target) error) error {
	ctx = arm.WithProgress(ctx, op.Progress)
	t, err := r.locate(ctx, c, op, id)
	if err != nil {
		return err
	}
	held := t.id
	if r.serial {
		held = t.id.Parent()
	}
	unlock, err := arm.Lock(ctx, held)
	if err != nil {
		return err
	}
	defer unlock()
	return change(ctx, t)
}

func (r resource) create(ctx context.Context, c *client, op *kit.Op) error {
	id, err := r.choose(ctx, c, op)
	if err != nil {
		return err
	}
	return r.write(ctx, c, op, id, func(ctx context.Context, t target) error {
		if existing, err := t.get(ctx, ""); err != nil || existing != nil {
			return cmp.Or(err, fmt.Errorf("%s already exists; to manage it here, import it with that ID", id))
		}
		body := op.Body()
		if r.prepare != nil {
			if err := r.prepare(ctx, t, op, body); err != nil {
				return err
			}
		}
		if err := r.putNew(ctx, t, op, id, own(body)); err != nil {
			return err
		}
		return r.writeRest(ctx, t, op, body)
	})
}

func (r resource) putNew(ctx context.Context, t target, op *kit.Op, id string, body kit.Doc) error {
	if err := op.Creating(id); err != nil {
		return err
	}
	accepted := false
	request := arm.Request{Method: http.MethodPut, Path: t.path(""), Version: t.version, Body: body, Accepted: func() { accepted = true }}
	put := func() error { return t.put(ctx, op, request) }
	var err error
	if r.submit != nil {
		err = r.submit(ctx, op, put)
	} else {
		err = put()
	}
	if e, answered := errors.AsType[*arm.Error](err); !accepted && (!answered || e.Status >= http.StatusInternalServerError) {
		// The request may have arrived although no answer did.
		look, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		made, _ := t.get(look, "")
		accepted = made != nil
	}
	if accepted {
		op.Created(id)
	}
	return err
}

// own is a document without the properties that are not the resource's own.
func own(doc kit.Doc) kit.Doc {
	doc = maps.Clone(doc)
	maps.DeleteFunc(doc, func(name string, _ any) bool { return strings.HasPrefix(name, "_") })
	return doc
}

// writeRest writes the sides that changes has a property for, and then runs finish.
func (r resource) writeRest(ctx context.Context, t target, op *kit.Op, changes kit.Doc) error {
	for _, name := range slices.Sorted(maps.Keys(r.sides)) {
		if body := changes.Doc(name); body != nil {
			if err := t.send(ctx, http.MethodPut, r.sides[name].path, body); err != nil {
				return err
			}
		}
	}
	if r.replicated {
		if err := r.awaitReplicas(ctx, t, op); err != nil {
			return err
		}
	}
	if r.finish == nil {
		return nil
	}
	return r.finish(ctx, t, op)
}

// visibilityLimit is how long a new object may stay hidden from ARM's readers.
const visibilityLimit = 30 * time.Second

func (r resource) read(ctx context.Context, c *client, op *kit.Op) (kit.Doc, error) {
	t, err := r.locate(ctx, c, op, op.ID())
	if err != nil {
		return nil, err
	}
	var doc kit.Doc
	err = persist(ctx, op, visibilityLimit, func() (string, error) {
		if doc, err = r.find(ctx, t); doc == nil && err == nil && op.JustCreated() {
			return "the new object to become visible", nil
		}
		return "", err
	})
	if doc == nil {
		return nil, err
	}
	return doc, r.complete(ctx, t, op, doc)
}

func (r resource) complete(ctx context.Context, t target, op *kit.Op, doc kit.Doc) error {
	if err := r.readSides(ctx, t, doc); err != nil || r.enrich == nil {
		return err
	}
	return r.enrich(ctx, t, op, doc)
}

func (r resource) readSides(ctx context.Context, t target, doc kit.Doc) error {
	for name, s := range r.sides {
		if s.exists == nil || s.exists(doc) {
			child, err := t.get(ctx, s.path)
			if err != nil {
				return err
			}
			doc.Set(name, child)
		}
	}
	return nil
}

func (r resource) delete(ctx context.Context, c *client, op *kit.Op) error {
	return r.write(ctx, c, op, op.ID(), func(ctx context.Context, t target) error {
		if r.release != nil {
			if err := r.release(ctx, t, op); err != nil {
				return err
			}
		}
		return t.remove(ctx)
	})
}

func (r resource) importByID(ctx context.Context, c *client, op *kit.Op, id string) error {
	op.Set("id", id)
	_, err := r.locate(ctx, c, op, id)
	return err
}

// await follows a create that an earlier run began, for as long as a read may take.
func (r resource) await(ctx context.Context, c *client, op *kit.Op) (failed bool, err error) {
	t, err := r.locate(ctx, c, op, op.ID())
	if err != nil {
		return false, err
	}
	for tries := 0; ; tries++ {
		doc, err := t.get(ctx, "")
		if stage := arm.StageOf(doc); err != nil || stage != arm.Changing {
			return stage == arm.Failed, err
		}
		if arm.Sleep(ctx, arm.Backoff(tries)) != nil {
			return false, fmt.Errorf("%s, which an interrupted apply began, is still being created; plan again when Azure has finished", t.id)
		}
	}
}
