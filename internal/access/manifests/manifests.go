// Package manifests runs the access check on Azure Service Operator manifests. It
// turns each into the ARM request that the operator would send, which the graph
// reads as it does an azapi resource, and turns the fixes back into YAML.
package manifests

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/tenon-iac/tenon/internal/access"
	"github.com/tenon-iac/tenon/internal/access/arm"
	"github.com/tenon-iac/tenon/internal/access/graph"
	"github.com/tenon-iac/tenon/internal/access/report"
	"github.com/tenon-iac/tenon/internal/addr"
	"github.com/tenon-iac/tenon/internal/aso"
	"github.com/tenon-iac/tenon/internal/aso/manifest"
	"github.com/tenon-iac/tenon/internal/diag"
	"github.com/tenon-iac/tenon/internal/jsondoc"
)

const (
	groupSuffix      = ".azure.com"
	defaultNamespace = "default"
)

// key names an object. Its group lacks groupSuffix.
type key struct{ group, kind, namespace, name string }

// object is the manifest of an Azure resource.
type object struct {
	key
	manifest.Written
	file *file
	spec map[string]any
	row  *arm.Row // whose ARM type is "" if the kind is not known
	addr addr.Instance
	// value is what the graph shows of it, once it is added.
	value  cty.Value
	adding bool
}

// set is the objects of some files.
type set struct {
	objects []*object
	byKey   map[key]*object
	byType  map[typedName]*object
	byLabel map[string]*object
	// entries gives what each entry of a ConfigMap holds, and exports the ones that objects write.
	entries   map[entry]string
	exports   map[entry]export
	instances graph.Instances
	comments  []report.Comment
}

// Check judges the manifests in some files and folders, or in stdin for "-", and gives their graph too.
func Check(paths []string, stdin io.Reader) (*graph.Graph, *report.Report, hcl.Diagnostics) {
	files, diags := manifest.Parse(paths, stdin)
	s := &set{byKey: map[key]*object{}, byType: map[typedName]*object{}, byLabel: map[string]*object{}, entries: map[entry]string{}, exports: map[entry]export{}}
	for _, f := range files {
		diags = append(diags, s.read(f)...)
	}
	if len(diags) == 0 && len(s.objects) == 0 {
		diags = diag.Errorf(diag.Nowhere, "No manifests", "There is no object of an Azure kind in %s.", strings.Join(paths, ", "))
	}
	if diags.HasErrors() {
		return nil, nil, diags
	}
	for _, o := range s.objects {
		s.add(o)
	}
	g, checked := access.Examine(&s.instances, access.Context{Comments: s.comments, Now: time.Now()})
	for _, f := range slices.Concat(checked.Findings, checked.Silenced) {
		f.Fix = s.respell(f.Fix, s.byLabel[f.Address])
	}
	return g, checked, diags
}

func (s *set) read(parsed manifest.File) (diags hcl.Diagnostics) {
	f := newFile(parsed)
	for _, w := range parsed.Objects {
		group, _, _ := strings.Cut(text(w.Fields, "apiVersion"), "/")
		group, isAzure := strings.CutSuffix(group, groupSuffix)
		k := key{group, text(w.Fields, "kind"), cmp.Or(text(w.Fields, "metadata", "namespace"), defaultNamespace), text(w.Fields, "metadata", "name")}
		switch first := s.byKey[k]; {
		case group == "v1" && k.kind == aso.ConfigMap:
			s.readEntries(k, w)
		case k.kind == "Kustomization" && group == "kustomize.config.k8s.io":
			diags = append(diags, diag.Errorf(w.Find("kind"), "Invalid manifest", "This is a kustomization. Give tenon its output: kubectl kustomize FOLDER | tenon check -f -")...)
		case !isAzure && aso.StandardKind(k.kind) != nil && !strings.Contains(group, "."):
			diags = append(diags, diag.Errorf(w.Find("apiVersion"), "Invalid manifest", "The apiVersion of a %s starts with %s/.", k.kind, aso.StandardKind(k.kind).Group)...)
		case !isAzure:
		case k.kind == "" || k.name == "" || jsondoc.Object(w.Fields["spec"]) == nil:
			diags = append(diags, diag.Errorf(w.Find(""), "Invalid manifest", "An Azure object needs a kind, a metadata.name and a spec.")...)
		case first != nil:
			at := first.Find("metadata.name")
			diags = append(diags, diag.Errorf(w.Find("metadata.name"), "Invalid manifest", "%s is already defined in %s, line %d.", first.addr, at.Filename, at.Start.Line)...)
		default:
			o := &object{key: k, Written: w, file: f, spec: jsondoc.Object(w.Fields["spec"]), row: rowOf(group, k.kind)}
			s.enter(o)
		}
	}
	s.comments = append(s.comments, f.comments()...)
	return diags
}

func (s *set) enter(o *object) {
	o.addr.Type, o.addr.Name = o.kind, strings.TrimPrefix(o.namespace+"/"+o.name, defaultNamespace+"/")
	// The operator only reads such a resource, so its spec is not what Azure has.
	if text(o.Fields, "metadata", "annotations", aso.PolicyAnnotation) == "skip" {
		o.addr.Mode = addr.Data
	}
	if s.byLabel[o.addr.String()] != nil { // two groups have a kind of that name
		o.addr.Type = o.group + "/" + o.kind
	}
	s.objects, s.byKey[o.key], s.byLabel[o.addr.String()] = append(s.objects, o), o, o
	s.byType[typedName{strings.ToLower(o.row.ARM), o.namespace, o.name}] = o
	s.readExports(o)
}

// text is the string at a path in a document, or "".
func text(v any, path ...string) string {
	for _, name := range path {
		v = jsondoc.Object(v)[name]
	}
	s, _ := v.(string)
	return s
}
