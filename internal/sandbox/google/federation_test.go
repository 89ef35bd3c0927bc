package google_test

import (
	"fmt"
	"testing"

	"github.com/tenon-iac/tenon/internal/sandbox/google"
)

const impersonator = "roles/iam.workloadIdentityUser"

func TestKubernetesAccountsNeedTheProjectsPool(t *testing.T) {
	p := startProbed(t)
	const pod = "serviceAccount:demo-project.svc.id.goog[shop/worker]"
	account := "iam/v1/" + inProject + "/serviceAccounts/" + p.makeAccount("shop-worker")
	p.grantOnly(account, pod, impersonator)
	p.untried("No cluster")
	p.grantOnly(account, pod)

	p.makeCluster(`"loggingService": "none", "nodeConfig": {"oauthScopes": ["https://www.googleapis.com/auth/cloud-platform"]}`)
	p.refused(400, "Identity Pool does not exist", "POST", account+":setIamPolicy", `{"policy": `+policyOf(pod, impersonator)+`}`)
	p.must("PUT", clusterURL, `{"update": {"desiredWorkloadIdentityConfig": {"workloadPool": "demo-project.svc.id.goog"}}}`)
	p.grantOnly(account, pod, impersonator)
	p.want(1, "GKE_METADATA")
	p.must("PUT", clusterURL+"/nodePools/default-pool", `{"workloadMetadataConfig": {"mode": "GKE_METADATA"}}`)
	p.want(2)
	p.grantOnly(account, pod, "roles/iam.serviceAccountUser")
	p.want(1, "iam.serviceAccounts.getAccessToken")
}

func TestFederatedMembersNeedAProviderThatMakesThem(t *testing.T) {
	p := startProbed(t)
	const pools = "iam/v1/" + inProject + "/locations/global/workloadIdentityPools"
	const providers = pools + "/github/providers"
	account := "iam/v1/" + inProject + "/serviceAccounts/" + p.makeAccount("shop-deploy")
	member := func(project string) string {
		return "principalSet://iam.googleapis.com/projects/" + project + "/locations/global/workloadIdentityPools/github/attribute.repository/acme/shop"
	}
	provider := func(mapping, condition string) string {
		return fmt.Sprintf(`{"attributeMapping": {%s}, "attributeCondition": %q, "oidc": {"issuerUri": "https://token.actions.githubusercontent.com"}}`, mapping, condition)
	}
	const subject, repository = `"google.subject": "assertion.sub"`, `"attribute.repository": "assertion.repository"`
	const create, owner = providers + "?workloadIdentityPoolProviderId=actions", "assertion.repository_owner == 'acme'"
	p.must("POST", pools+"?workloadIdentityPoolId=github", "{}")
	p.refused(400, "google.subject", "POST", create, provider(repository, owner))
	p.refused(400, "condition", "POST", create, provider(subject, ""))
	p.must("POST", create, provider(subject, owner))
	p.refused(400, "by number", "POST", account+":setIamPolicy", `{"policy": `+policyOf(member("demo-project"), impersonator)+`}`)
	p.grantOnly(account, member(google.ProjectNumber("demo-project")), impersonator)
	p.want(0, "does not map attribute.repository")

	limit := func(condition string) {
		p.must("PATCH", providers+"/actions?updateMask=attributeMapping,attributeCondition", provider(subject+","+repository, condition))
	}
	limit(owner)
	p.want(1)
	limit("attribute.repository == 'acme/site'")
	p.want(0, "keeps it out")
	limit("assertion.repository.startsWith('other/')")
	p.untried("does not evaluate")

	p.must("DELETE", pools+"/github", "")
	p.refused(409, "30 days", "POST", pools+"?workloadIdentityPoolId=github", "{}")
}
