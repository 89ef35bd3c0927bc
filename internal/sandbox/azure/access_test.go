package azure_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	azcloud "github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/golang-jwt/jwt/v5"

	"github.com/tenon-iac/tenon/internal/sandbox/azure"
	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

func TestRoleAssignments(t *testing.T) {
	c := start(t, identity, search)
	first := c.grant("Reader", search)
	c.get(first).Want(200, "properties.scope", search, "properties.principalType", "ServicePrincipal", "properties.provisioningState", "<nil>")
	same := assignmentOf("Reader", c.principal(), "")
	c.put(first, same).Want(201)

	again := c.put(assignmentID(strings.ToLower(search), "again"), same).Want(409, "error.code", "RoleAssignmentExists")
	if guid := strings.ReplaceAll(c.get(first).Get("name"), "-", ""); !strings.HasSuffix(again.Get("error.message"), " is "+guid+".") {
		t.Errorf("the message does not end in %s: %s", guid, again.Body)
	}
	c.put(first, assignmentOf("Owner", c.principal(), "")).Want(400, "error.code", "RoleAssignmentUpdateNotPermitted")
	c.put(strings.Replace(first, search, group, 1), same).Want(400, "error.code", "RoleAssignmentUpdateNotPermitted")

	id, client := assignmentID(group, "new"), c.get(identity).Get("properties.clientId")
	c.put(id, assignmentOf("Reader", client, "")).Want(400, "error.code", "InvalidPrincipalId")
	c.put(id, assignmentOf("Reader", c.principal(), "User")).Want(400, "error.code", "UnmatchedPrincipalType")
	c.put(assignmentID(search+"x", "new"), same).Want(404, "error.code", "ResourceNotFound")
	c.put(id, assignmentOf("Reader", sim.StableUUID("a team"), "Group")).Want(201)

	list := group + "/providers/Microsoft.Authorization/roleAssignments"
	c.get(list+"?$filter=atScope()").Want(200, "value.*.properties.scope", "["+group+"]")
	c.get(list+"?$filter=principalId eq '"+c.principal()+"'").Want(200, "value.*.id", "["+first+"]")

	c.delete(identity).Want(200)
	c.get(first).Want(200)
	c.delete(search).Want(200)
	c.get(first).Want(404)
}

func TestANewPrincipalIsUnknownForAWhile(t *testing.T) {
	c := start(t, identity)
	c.World.SetFaults(sim.Faults{Lag: time.Minute})
	c.put(assignmentID(group, "a"), assignmentOf("Reader", c.principal(), "")).Want(400, "error.code", "PrincipalNotFound")
	c.put(assignmentID(group, "b"), assignmentOf("Owner", c.principal(), "ServicePrincipal")).Want(201)
	c.World.Clock.Advance(time.Minute)
	c.grant("Reader", group)
}

func TestRoleDefinitions(t *testing.T) {
	c := start(t, identity)
	const list = "/providers/Microsoft.Authorization/roleDefinitions"
	c.get(group+list+"?$filter=roleName eq 'acrpull'").Want(200, "value.*.id", "["+subscription+list+"/7f951dda-4ed3-4680-a7ca-43fe172d538d]")
	c.defineRole("Ann's role", `{"actions": ["*/read"]}`)
	c.get(group+list+"?$filter=roleName eq 'Ann''s role'").Want(200, "value.*.properties.type", "[CustomRole]")
	c.get(subscription+list+"?$filter=roleName eq 'Ann''s role'").Want(200, "value.*.properties.type", "[]")
	c.get(subscription+list+"?$filter=atScopeAndBelow() and type eq 'CustomRole'").Want(200, "value.*.properties.type", "[CustomRole]")
	c.get(roleID("Unheard of")).Want(404, "error.code", "RoleDefinitionDoesNotExist")
	c.put(assignmentID(subscription, "wide"), assignmentOf("Ann's role", c.principal(), "")).Want(400)
	assignment := c.grant("Ann's role", group)
	c.delete(roleID("Ann's role")).Want(409, "error.code", "RoleDefinitionHasAssignments")
	c.delete(assignment).Want(200)
	c.delete(strings.Replace(roleID("Ann's role"), subscription, group, 1)).Want(200)
	c.get(roleID("Ann's role")).Want(404)
}

func TestAzidentitySignsIn(t *testing.T) {
	c := start(t)
	options := azcore.ClientOptions{Transport: c.Client(), Cloud: azcloud.Configuration{ActiveDirectoryAuthorityHost: c.Getenv("AZURE_AUTHORITY_HOST")}}
	credential, err := azidentity.NewClientSecretCredential(azure.Tenant, azure.ClientID, c.Getenv("AZURE_CLIENT_SECRET"),
		&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: true})
	if err != nil {
		t.Fatal(err)
	}
	for scope, want := range map[string]int{"https://management.core.windows.net//.default": 200, "https://storage.azure.com/.default": 401} {
		token, err := credential.GetToken(t.Context(), policy.TokenRequestOptions{Scopes: []string{scope}})
		if err != nil {
			t.Fatal(err)
		}
		c.token = token.Token
		c.get(group).Want(want)
	}
}

func TestAFederatedIdentityIsHeldToItsRoles(t *testing.T) {
	c := start(t, identity, account)
	c.put(identity+"/federatedIdentityCredentials/cluster", `{"properties": {"issuer": "https://i.example", "subject": "app", "audiences": ["aud"]}}`).Want(201)
	signIn := func(subject string, status int) string {
		assertion, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{"iss": "https://i.example", "sub": subject, "aud": "aud"}).SignedString([]byte("k"))
		form := url.Values{
			"grant_type": {"client_credentials"}, "client_id": {c.get(identity).Get("properties.clientId")},
			"client_assertion": {assertion}, "scope": {"https://management.azure.com/.default"},
		}
		return c.do("POST", c.Getenv("AZURE_AUTHORITY_HOST")+azure.Tenant+"/oauth2/v2.0/token", form.Encode()).Want(status).Get("access_token")
	}
	signIn("other", 401)
	app := c
	app.token = signIn("app", 200)
	app.get(account).Want(403, "error.code", "AuthorizationFailed")
	c.grant("Contributor", account)
	app.patch(account, `{"tags": {"a": "b"}}`).Want(200)
	app.get(identity).Want(403)
	app.put(assignmentID(account, "more"), assignmentOf("Owner", c.principal(), "")).Want(403)
}

func TestTheStorageDataPlaneSharesARMsContainers(t *testing.T) {
	c := start(t, account)
	blob := c.get(account).Get("properties.primaryEndpoints.blob")
	key := []string{"Authorization", "SharedKey assets:signature"}
	c.do("PUT", blob+"boot?restype=container", "", append(key, "x-ms-meta-team", "a")...).Want(201)
	c.get(container).Want(200, "properties.metadata.team", "a", "properties.publicAccess", "None")

	settings := blob + "?restype=service&comp=properties"
	c.do("PUT", settings, "<StorageServiceProperties><StaticWebsite><Enabled>true</Enabled></StaticWebsite></StorageServiceProperties>", key...).Want(202)
	c.do("PUT", settings, "<StorageServiceProperties><Cors/></StorageServiceProperties>", key...).Want(202)
	if got := c.do("GET", settings, "", key...).Want(200); !strings.Contains(got.Body, "<StaticWebsite><Enabled>true</Enabled>") {
		t.Errorf("the settings are %s", got.Body)
	}
	c.patch(account, `{"properties": {"allowSharedKeyAccess": false}}`).Want(200)
	if got := c.do("GET", settings, "", key...).Want(403); got.Header.Get("x-ms-error-code") != "KeyBasedAuthenticationNotPermitted" {
		t.Errorf("got %s", got.Body)
	}
}
