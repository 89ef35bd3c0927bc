package operator

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	rbac "k8s.io/api/rbac/v1"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/tenon-iac/tenon/internal/aso"
)

var update = flag.Bool("update", false, "Rewrite the generated files in deploy/.")

const (
	deploy    = "../../deploy/"
	generator = "go test ./internal/operator -run AreCurrent -update"
	heading   = "# Generated from the table in internal/aso by: " + generator + "\n"
)

func TestCRDsAreCurrent(t *testing.T) {
	var want bytes.Buffer
	want.WriteString(heading)
	encoder := yaml.NewEncoder(&want)
	encoder.SetIndent(2)
	for _, k := range aso.StandardKinds() {
		text, err := json.Marshal(definition(k))
		must(t, err)
		var root yaml.Node
		must(t, yaml.Unmarshal(text, &root))
		top := root.Content[0]
		top.Content = top.Content[:slices.Index(top.Content, valueOf(top, "status"))-1]
		layOut(top)
		shareVersions(valueOf(valueOf(top, "spec"), "versions").Content)
		must(t, encoder.Encode(top))
	}
	must(t, encoder.Close())
	wantCurrent(t, "crds.yaml", want.String())
}

func TestRightsAreCurrent(t *testing.T) {
	var want bytes.Buffer
	want.WriteString(heading)
	must(t, writeManifests(&want, rights(standardRole, "tenon-system", aso.StandardKinds(), nil)))
	wantCurrent(t, "rbac-kinds.yaml", want.String())
}

func wantCurrent(t *testing.T, file, want string) {
	if *update {
		must(t, os.WriteFile(deploy+file, []byte(want), 0o644))
	}
	if got, _ := os.ReadFile(deploy + file); strings.ReplaceAll(string(got), "\r", "") != want {
		t.Errorf("deploy/%s is out of date; run: %s", file, generator)
	}
}

func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	return nil
}

// layOut turns JSON's style into YAML's, with a simple type on its field's line.
func layOut(node *yaml.Node) {
	if node.Kind != yaml.MappingNode || len(node.Content) != 2 || node.Content[0].Value != "type" || node.Content[1].Kind != yaml.ScalarNode {
		node.Style = 0
	}
	for _, child := range node.Content {
		layOut(child)
	}
}

// shareVersions writes what all versions have in common once.
func shareVersions(versions []*yaml.Node) {
	for _, version := range versions[1:] {
		for _, key := range []string{"schema", "additionalPrinterColumns"} {
			first := valueOf(versions[0], key)
			first.Anchor = key
			*valueOf(version, key) = yaml.Node{Kind: yaml.AliasNode, Value: key, Alias: first}
		}
	}
}

// That these rights are enough is shown by every test that runs the operator.
func TestRBACIsNarrow(t *testing.T) {
	written, err := os.ReadFile(deploy + "rbac.yaml")
	must(t, err)
	text := bytes.NewBuffer(written)
	must(t, writeManifests(text, rights(installedRole, "tenon-system", aso.Kinds(), aso.Kinds())))
	rules := 0
	for document := range strings.SplitSeq(text.String(), "\n---") {
		var role rbac.ClusterRole
		must(t, kubeyaml.Unmarshal([]byte(document), &role))
		for _, rule := range role.Rules {
			rules++
			foreign := slices.ContainsFunc(rule.APIGroups, func(group string) bool { return !strings.HasSuffix(group, ".azure.com") })
			if slices.Contains(slices.Concat(rule.Verbs, rule.APIGroups, rule.Resources), "*") || foreign && slices.Contains(rule.Verbs, "delete") {
				t.Errorf("too wide: %v", rule)
			}
		}
	}
	if rules == 0 {
		t.Error("found no rules")
	}
}
