package google

import (
	"context"
	"net/http"
	"net/url"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/cloud/gcp"
)

var customRoles = object{service: gcp.IAM, form: "projects/{project}/roles/{role_id}", replicated: true}

func customRole() *resource {
	return customRoles.declare(resource{
		Fields: []kit.Field{
			kit.Local("role_id").ForceNew().Match(`[\w.]{3,64}`, "3 to 64 letters, digits, underscores and dots"),
			kit.Attr("title", "title"),
			kit.Attr("description", "description"),
			kit.Attr("permissions", "includedPermissions"),
			kit.Attr("stage", "stage").Default("GA").Absent("ALPHA").OneOf("ALPHA", "BETA", "GA", "DEPRECATED", "DISABLED", "EAP"),
			kit.Attr("name", "name"),
			kit.Attr("deleted", "deleted"),
		},
		Create: createRole,
		Read:   readRole,
		Update: customRoles.patch(""),
		Delete: func(ctx context.Context, c *client, op *kit.Op) error {
			if live, err := readRole(ctx, c, op); live == nil {
				return err
			}
			return customRoles.delete(ctx, c, op)
		},
	})
}

// readRole counts a deleted role as gone, though it can be read for days.
func readRole(ctx context.Context, c *client, op *kit.Op) (kit.Doc, error) {
	doc, err := customRoles.read(ctx, c, op)
	if doc.Bool("deleted") {
		return nil, nil
	}
	return doc, err
}

// createRole restores a deleted role of that ID, which would block a new one.
func createRole(ctx context.Context, c *client, op *kit.Op) error {
	name := customRoles.form.fill(op.String)
	live, err := c.get(ctx, gcp.IAM, name)
	if err != nil {
		return err
	}
	if !live.Bool("deleted") {
		return customRoles.create(ctx, c, op, name, gcp.Request{
			Method: http.MethodPost, Name: parentOf(name), Body: kit.Doc{"roleId": lastPart(name), "role": op.Body()},
		})
	}
	if err := op.Creating(name); err != nil {
		return err
	}
	if err := c.api.Do(ctx, gcp.Request{Method: http.MethodPost, Service: gcp.IAM, Name: name, Verb: "undelete", Body: kit.Doc{}}, nil); err != nil {
		return err
	}
	op.Created(name)
	return c.api.Do(ctx, gcp.Request{
		Method: http.MethodPatch, Service: gcp.IAM, Name: name, Body: op.Body(),
		Query: url.Values{"updateMask": {"title,description,includedPermissions,stage"}},
	}, &op.Answer)
}
