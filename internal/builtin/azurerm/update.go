package azurerm

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"reflect"
	"time"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/cloud/arm"
)

// contentionLimit is how long an update goes on losing to other writers.
const contentionLimit = 2 * time.Minute

// update merges the change into the live object, so that properties which no
// field names survive, and sends the parts that differ.
func (r resource) update(ctx context.Context, c *client, op *kit.Op) error {
	return r.write(ctx, c, op, op.ID(), func(ctx context.Context, t target) error {
		var changes kit.Doc
		err := persist(ctx, op, contentionLimit, func() (_ string, err error) {
			if changes, err = r.updateOwn(ctx, t, op); arm.HasStatus(err, http.StatusPreconditionFailed) {
				return "others to stop changing the object", err
			}
			return "", err
		})
		if err != nil {
			return err
		}
		return r.writeRest(ctx, t, op, changes)
	})
}

// updateOwn writes the resource itself, and returns the top-level properties that change.
func (r resource) updateOwn(ctx context.Context, t target, op *kit.Op) (kit.Doc, error) {
	live, err := r.find(ctx, t)
	if err != nil || live == nil {
		return nil, cmp.Or(err, fmt.Errorf("%s no longer exists; plan again", t.id))
	}
	if err := r.readSides(ctx, t, live); err != nil {
		return nil, err
	}
	// ARM refuses a state that is not its own, as this one is once a busy resource is free.
	live.Delete("properties.provisioningState")
	merged := op.Merge(op.Restore(live).Clone())
	if live.Doc("identity") != nil && merged.Doc("identity") == nil {
		merged.Set("identity.type", "None")
	}
	if r.prepare != nil {
		if err := r.prepare(ctx, t, op, merged); err != nil {
			return nil, err
		}
	}
	changes := differences(live, merged)
	request := arm.Request{Method: http.MethodPut, Path: t.path(""), Version: t.version, Body: own(merged)}
	if len(own(changes)) == 0 {
		return changes, nil
	}
	if r.patch {
		request.Method, request.Body = http.MethodPatch, patchBody(live, own(changes))
	}
	if etag := live.String("etag"); etag != "" {
		request.Header = http.Header{"If-Match": {etag}}
	}
	_, err = t.Do(ctx, request)
	return changes, err
}

// differences has the new value of each property that differs, and null for one that has gone.
func differences(old, new kit.Doc) kit.Doc {
	changes := kit.Doc{}
	for _, doc := range []kit.Doc{old, new} {
		for name := range doc {
			if !reflect.DeepEqual(old[name], new[name]) {
				changes[name] = new[name]
			}
		}
	}
	return changes
}

// patchBody narrows changes to the members of "properties" that differ, and
// spells out what is gone from within them. That way it means the same whether
// a service replaces a nested object or merges into it.
func patchBody(live, changes kit.Doc) kit.Doc {
	for name := range changes {
		nullWhatIsGone(name, live.Doc(name), changes.Doc(name))
	}
	if properties := changes.Doc("properties"); properties != nil {
		changes["properties"] = differences(live.Doc("properties"), properties)
	}
	return changes
}

func nullWhatIsGone(property string, old, new kit.Doc) {
	// An empty object is how some services are told to remove one. Tags and
	// metadata are always replaced, and may hold only strings.
	if len(new) == 0 || property == "tags" || property == "metadata" {
		return
	}
	for name, was := range old {
		if now, kept := new[name]; !kept {
			new[name] = nil
		} else {
			nullWhatIsGone(name, kit.AsDoc(was), kit.AsDoc(now))
		}
	}
}
