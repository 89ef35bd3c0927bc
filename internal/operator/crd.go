package operator

import (
	"maps"
	"slices"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tenon-iac/tenon/internal/aso"
)

type jsonSchema = apiextensions.JSONSchemaProps

// besideLabel marks a CRD that also serves the versions in which ASO reads owners and references.
const besideLabel = "tenon/beside-aso"

func crdName(k *aso.Kind) string { return k.Plural + "." + k.Group }

// definition is a kind's CRD. All versions have one schema, so they need no
// conversion, and the operator no webhook.
func definition(k *aso.Kind) *apiextensions.CustomResourceDefinition {
	crd := &apiextensions.CustomResourceDefinition{
		TypeMeta:   meta.TypeMeta{APIVersion: apiextensions.SchemeGroupVersion.String(), Kind: "CustomResourceDefinition"},
		ObjectMeta: meta.ObjectMeta{Name: crdName(k), Labels: map[string]string{appLabel: name}},
		Spec: apiextensions.CustomResourceDefinitionSpec{
			Group: k.Group, Scope: apiextensions.NamespaceScoped,
			Names: apiextensions.CustomResourceDefinitionNames{
				Kind: k.Name, ListKind: k.Name + "List", Plural: k.Plural, Singular: strings.ToLower(k.Name), Categories: []string{"azure"},
			},
			Conversion: &apiextensions.CustomResourceConversion{Strategy: apiextensions.NoneConverter},
		},
	}
	var specs []*aso.Field
	for _, version := range k.Versions {
		specs = append(specs, k.Spec(version))
	}
	root := jsonSchema{Type: "object", Required: []string{"spec"}, Properties: map[string]jsonSchema{"spec": schemaOf(specs), "status": anyObject()}}
	for _, version := range k.Versions {
		crd.Spec.Versions = append(crd.Spec.Versions, versionOf(version, version == k.Stored(), root))
	}
	return crd
}

// redefine makes a CRD tenon's. Beside ASO, and ever after, it keeps the versions
// that it has and gains those that ASO reads, since owner references may name any.
func redefine(c *crd, k *aso.Kind, beside bool) {
	var extra []string
	if beside || c.Labels[besideLabel] != "" {
		meta.SetMetaDataLabel(&c.ObjectMeta, besideLabel, "true")
		for _, v := range c.Spec.Versions {
			extra = append(extra, v.Name)
		}
		for _, version := range k.Versions {
			extra = append(extra, version+storageSuffix)
		}
	}
	maps.DeleteFunc(c.Labels, func(label, _ string) bool {
		return strings.HasPrefix(label, aso.Prefix) || label == "app.kubernetes.io/version"
	})
	meta.SetMetaDataLabel(&c.ObjectMeta, appLabel, name)
	c.Spec = definition(k).Spec
	slices.Sort(extra)
	for _, version := range slices.Compact(extra) {
		if !slices.Contains(k.Versions, version) {
			c.Spec.Versions = append(c.Spec.Versions, versionOf(version, false, *c.Spec.Versions[0].Schema.OpenAPIV3Schema))
		}
	}
}

func anyObject() jsonSchema { return jsonSchema{Type: "object", XPreserveUnknownFields: new(true)} }

func versionOf(name string, stored bool, root jsonSchema) apiextensions.CustomResourceDefinitionVersion {
	v := apiextensions.CustomResourceDefinitionVersion{
		Name: name, Served: true, Storage: stored,
		Schema:       &apiextensions.CustomResourceValidation{OpenAPIV3Schema: &root},
		Subresources: &apiextensions.CustomResourceSubresources{Status: &apiextensions.CustomResourceSubresourceStatus{}},
	}
	for _, column := range [][2]string{{"Ready", "status"}, {"Severity", "severity"}, {"Reason", "reason"}, {"Message", "message"}} {
		v.AdditionalPrinterColumns = append(v.AdditionalPrinterColumns, apiextensions.CustomResourceColumnDefinition{
			Name: column[0], Type: "string", JSONPath: ".status.conditions[?(@.type=='Ready')]." + column[1],
		})
	}
	return v
}

// schemaOf is the schema that admits a field as each of its versions has it.
func schemaOf(versions []*aso.Field) jsonSchema {
	f := versions[0]
	var items []*aso.Field
	for _, other := range versions {
		if other.Type != f.Type || f.Type == aso.Any {
			return jsonSchema{XPreserveUnknownFields: new(true)}
		}
		items = append(items, other.Item)
	}
	s := jsonSchema{Type: string(f.Type)}
	switch f.Type {
	case aso.Map:
		s.Type, s.AdditionalProperties = "object", &apiextensions.JSONSchemaPropsOrBool{Allows: true, Schema: new(schemaOf(items))}
	case aso.List:
		s.Items = &apiextensions.JSONSchemaPropsOrArray{Schema: new(schemaOf(items))}
	case aso.Struct:
		s.Properties, s.Required = propertiesOf(versions)
	}
	return s
}

func propertiesOf(versions []*aso.Field) (properties map[string]jsonSchema, required []string) {
	children, needed := map[string][]*aso.Field{}, map[string]int{}
	for _, f := range versions {
		for i := range f.Fields {
			child := &f.Fields[i]
			children[child.Name] = append(children[child.Name], child)
			if child.Required && f.Twin(child.Name) == nil {
				needed[child.Name]++
			}
		}
	}
	properties = map[string]jsonSchema{}
	for _, name := range slices.Sorted(maps.Keys(children)) {
		properties[name] = schemaOf(children[name])
		if needed[name] == len(versions) {
			required = append(required, name)
		}
	}
	return properties, required
}
