package google

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/tenon-iac/tenon/internal/builtin/kit"
	"github.com/tenon-iac/tenon/internal/catalog/google"
	"github.com/tenon-iac/tenon/internal/cloud/gcp"
	"github.com/tenon-iac/tenon/internal/cloud/gcp/iam"
)

const accountDomain = google.AccountDomain

var accounts = object{service: gcp.IAM, form: "projects/{project}/serviceAccounts/{email}", listedAs: "accounts", replicated: true}

func accountEmail(project, accountID string) string {
	project = lastPart(project)
	if domain, name, scoped := strings.Cut(project, ":"); scoped {
		project = name + "." + domain
	}
	return accountID + "@" + project + accountDomain
}

// accountName is the resource name for an address alone. Google's own accounts
// do not tell their project.
func accountName(email string) string {
	_, host, _ := strings.Cut(email, "@")
	project, ok := strings.CutSuffix(host, accountDomain)
	if !ok || strings.Contains(project, ".") {
		project = "-"
	}
	return accounts.form.fill(parts{"project": project, "email": email}.get)
}

func accountFields() []kit.Field {
	return []kit.Field{
		kit.Attr("display_name", "displayName"),
		kit.Attr("description", "description"),
		kit.Attr("disabled", "disabled").Default(false).ReadOnly(),
		kit.Attr("email", "email"),
		kit.Attr("name", "name"),
		kit.Attr("unique_id", "uniqueId"),
		kit.Local("member").Derive(func(d kit.Doc) any { return "serviceAccount:" + d.String("email") }),
	}
}

func serviceAccount() *resource {
	return accounts.declare(resource{
		Fields: append(accountFields(),
			kit.Local("account_id").ForceNew().
				Match(`[a-z][a-z0-9-]{4,28}[a-z0-9]`, "6 to 30 lowercase letters, digits and dashes, starting with a letter").
				Derive(func(d kit.Doc) any { return strings.Split(d.String("email"), "@")[0] }),
			kit.Local("create_ignore_already_exists"),
		),
		Timeouts: kit.Timeouts{Create: 5 * time.Minute},
		Plan: func(_ context.Context, _ *client, p *kit.Plan) error {
			if !p.IsNew() || !known(p.Values, "project", "account_id") {
				return nil
			}
			email := accountEmail(p.String("project"), p.String("account_id"))
			p.Set("email", email)
			// A replacement inherits no grant, even at the same address. Were its
			// member known, the resources that grant to it would plan no change.
			if !p.Replacing {
				p.Set("member", "serviceAccount:"+email)
			}
			return nil
		},
		Create: createAccount,
		Read:   readAccount,
		Update: updateAccount,
		Import: func(ctx context.Context, c *client, op *kit.Op, id string) error {
			if !strings.Contains(id, "/") {
				id = accountName(id)
			}
			return accounts.importByName(ctx, c, op, id)
		},
	})
}

func createAccount(ctx context.Context, c *client, op *kit.Op) error {
	name := accounts.form.fill(op.String)
	if op.Bool("create_ignore_already_exists") {
		if live, err := accounts.find(ctx, c, name); err != nil {
			return err
		} else if live != nil {
			op.Created(name)
			return nil
		}
	}
	err := accounts.create(ctx, c, op, name, gcp.Request{
		Method: http.MethodPost, Name: parentOf(name),
		Body: kit.Doc{"accountId": op.String("account_id"), "serviceAccount": op.Body()},
	})
	if err != nil {
		return err
	}
	c.newcomers.Store(iam.NormalMember("serviceAccount:"+op.String("email")), true)
	return switchAccount(ctx, c, op)
}

// readAccount also finds the project of an account that was imported by its address.
func readAccount(ctx context.Context, c *client, op *kit.Op) (kit.Doc, error) {
	doc, err := accounts.read(ctx, c, op)
	if doc != nil && op.String("project") == "-" {
		op.Set("project", doc.String("projectId"))
		op.Set("id", doc.String("name"))
	}
	return doc, err
}

func updateAccount(ctx context.Context, c *client, op *kit.Op) error {
	if err := accounts.patch("serviceAccount")(ctx, c, op); err != nil {
		return err
	}
	return switchAccount(ctx, c, op)
}

func switchAccount(ctx context.Context, c *client, op *kit.Op) error {
	if !op.Changed("disabled") {
		return nil
	}
	verb := "enable"
	if op.Bool("disabled") {
		verb = "disable"
	}
	req := gcp.Request{Method: http.MethodPost, Service: gcp.IAM, Name: op.ID(), Verb: verb, Body: kit.Doc{}}
	if !op.IsNew() {
		return accounts.insist(ctx, c, req, nil)
	}
	return c.retry(ctx, lagAttempts, func() error { return c.api.Do(ctx, req, nil) }, unheardOf)
}

// serviceAccountData takes an account ID, an address or a full name.
func serviceAccountData() *resource {
	return &resource{
		Fields: append(accountFields(), kit.Local("account_id"), kit.Local("project")),
		Read: func(ctx context.Context, c *client, op *kit.Op) (kit.Doc, error) {
			name := op.String("account_id")
			switch {
			case accounts.form.match(name) != nil:
			case strings.Contains(name, "@"):
				name = accountName(name)
			default:
				if err := accounts.place(c, &op.Subject); err != nil {
					return nil, err
				}
				name = accounts.form.fill(parts{"project": op.String("project"), "email": accountEmail(op.String("project"), name)}.get)
			}
			var doc kit.Doc
			err := ignoreNotFound(accounts.insist(ctx, c, gcp.Request{Service: gcp.IAM, Name: name}, &doc))
			op.Set("id", doc.String("name"))
			op.Set("project", doc.String("projectId"))
			op.Set("account_id", strings.Split(doc.String("email"), "@")[0])
			return doc, err
		},
	}
}
