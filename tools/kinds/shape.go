package main

import (
	"errors"
	"fmt"
	"go/ast"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// api is one version of a group: its Kubernetes types, and their twins for ARM.
type api struct {
	crd, arm *source
	// faults are what could not be understood in the kind that is being read.
	faults []error
}

func readAPI(folder string) (*api, error) {
	crd, err := readSource(folder)
	if err != nil {
		return nil, err
	}
	arm, err := readSource(filepath.Join(folder, "arm"))
	return &api{crd: crd, arm: arm}, err
}

func (a *api) fault(format string, args ...any) {
	a.faults = append(a.faults, fmt.Errorf(format, args...))
}

func (a *api) kinds() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(a.crd.types)), func(name string) bool {
		return a.crd.methods[name+".GetSupportedOperations"] == nil
	})
}

// kind reads one version of a kind.
func (a *api) kind(group, name, kindName string) (*kind, error) {
	method := func(name string) ast.Node { return a.crd.methods[kindName+"."+name].Body }
	spec, _ := a.crd.member(kindName, "Spec")
	status, _ := a.crd.member(kindName, "Status")
	k := &kind{entry: entry{
		Group: group, Kind: kindName, Type: literals(method("GetType"))[0],
		Permanent: !mentions(method("GetSupportedOperations"), "ResourceOperationDelete"),
		HeadOnly:  !mentions(method("GetSupportedOperations"), "ResourceOperationGet"),
		Tenant:    mentions(method("GetResourceScope"), "ResourceScopeTenant"),
	}}
	if _, named := a.crd.member(typeName(spec.typ), "AzureName"); !named {
		k.FixedName = literals(method("AzureName"))[0]
	}
	switch owner, owned := a.crd.member(typeName(spec.typ), "Owner"); {
	case owned && owner.tag.Get("kind") == "":
		k.Owner = "*"
	case owned:
		k.Owner = owner.tag.Get("kind") + "." + owner.tag.Get("group")
	}
	if date := literals(method("GetAPIVersion"))[0]; strings.ReplaceAll(date, "-", "") != dateOf(name) {
		a.fault("the api-version %s does not follow from the version's name", date)
	}
	v := &version{name: name, spec: a.fields(typeName(spec.typ), false), status: a.fields(typeName(status.typ), true)}
	k.versions, k.exports = []*version{v}, a.exports(kindName, v)
	return k, errors.Join(a.faults...)
}

// fields describes a struct of a spec or of a status.
func (a *api) fields(name string, status bool) (all []*field) {
	paths := a.armPaths(name, status)
	for _, m := range a.crd.members(name) {
		if typ := typeName(m.typ); m.goName == "Owner" && strings.HasPrefix(typ, "genruntime.") || m.goName == "Conditions" && paths[m.goName] == nil {
			continue
		}
		f := a.describe(m.typ, status)
		f.Name, f.Required = m.jsonName, m.required
		switch path := paths[m.goName]; {
		case strings.HasPrefix(m.goName, "AzureName"):
			f.Unsent = true
		case path != nil:
			a.place(f, name, path)
		case status:
			continue
		case name == "UserAssignedIdentityDetails": // Its reference becomes a key of a map.
			f.Wire = new("id")
		case m.goName == "OperatorSpec" || strings.Contains(name, "Operator") && paths == nil:
			f.Unsent = true
		default:
			a.fault("%s.%s has no place in ARM's body", name, m.goName)
		}
		if status {
			f.Required, f.Blank = false, ""
		}
		all = append(all, f)
	}
	return all
}

// armPaths gives, for each field of a struct, the path of Go names in its twin.
func (a *api) armPaths(name string, status bool) map[string][]string {
	paths := map[string][]string{}
	toARM, fromARM := a.crd.methods[name+".ConvertToARM"], a.crd.methods[name+".PopulateFromARM"]
	switch {
	case status && fromARM != nil:
		for _, c := range slices.Backward(copies(fromARM, "typedInput", receiver(fromARM))) {
			paths[c.to[0]] = c.from
		}
	case !status && toARM != nil:
		for _, c := range slices.Backward(copies(toARM, receiver(toARM), "result")) {
			paths[c.from[0]] = c.to
		}
	default:
		return nil
	}
	return paths
}

// place records where a field is in ARM's JSON, given its path of Go names in a twin.
func (a *api) place(f *field, twin string, path []string) {
	var wire []string
	var last member
	for _, goName := range path {
		m, ok := a.arm.member(twin, goName)
		if !ok {
			a.fault("ARM's %s has no %s", twin, goName)
			return
		}
		// A struct that marshals itself is a choice, of which one member is sent in its place.
		if a.arm.methods[twin+".MarshalJSON"] != nil && m.tag.Get("conversion") == "" {
			f.When = a.discriminator(twin, goName)
		} else {
			wire = append(wire, m.jsonName)
		}
		last, twin = m, typeName(m.typ)
	}
	if !slices.Equal(wire, []string{f.Name}) {
		f.Wire = new(strings.Join(wire, "/"))
	}
	_, isMap := a.arm.underlying(last.typ).(*ast.MapType)
	switch {
	case f.Type == "array" && isMap:
		f.Form = "identities"
	case last.tag.Get("serializationType") == "explicitEmptyCollection":
		f.Blank = "empty"
	case !strings.Contains(last.tag.Get("json"), "omitempty"):
		f.Blank = "null"
	}
}

// discriminator is the property, and its value, that mark one member of a choice.
func (a *api) discriminator(choice, goName string) []string {
	if method := a.arm.methods[choice+".UnmarshalJSON"]; method != nil {
		for _, statement := range method.Body.List {
			test, ok := statement.(*ast.IfStmt)
			if !ok || !mentions(test.Cond, "discriminator") {
				continue
			}
			if set, ok := test.Body.List[0].(*ast.AssignStmt); ok && slices.Equal(chain(set.Lhs[0]), []string{receiver(method), goName}) {
				return []string{literals(method.Body)[0], literals(test.Cond)[0]}
			}
		}
	}
	a.fault("nothing tells %s from the other members of %s", goName, choice)
	return nil
}

// known are the types that are not declared in a version's package.
var known = map[string]field{
	"string": {Type: "string"}, "bool": {Type: "boolean"}, "float64": {Type: "number"},
	"int": {Type: "integer"}, "uint32": {Type: "integer"}, "uint64": {Type: "integer"},
	"v1.JSON":                               {Type: "any"},
	"genruntime.ResourceReference":          {Form: "reference"},
	"genruntime.WellKnownResourceReference": {Form: "wellKnown"},
	"genruntime.ConfigMapReference":         {Form: "configMap"},
	"genruntime.SecretReference":            {Form: "secret"},
	"genruntime.SecretMapReference":         {Form: "secretMap"},
	"genruntime.ConfigMapDestination":       {Form: "destination"},
	"genruntime.SecretDestination":          {Form: "destination"},
	"core.DestinationExpression":            {Form: "expression"},
}

func (a *api) describe(typ ast.Expr, status bool) *field {
	switch t := a.crd.underlying(typ).(type) {
	case *ast.ArrayType:
		return &field{Type: "array", Item: a.describe(t.Elt, status)}
	case *ast.MapType:
		return &field{Type: "map", Item: a.describe(t.Value, status)}
	default:
		f, ok := known[typeName(t)]
		switch {
		case f.Type == "string" && a.crd.enums[typeName(typ)] && !status:
			f.Form = "choice"
		case !ok && a.crd.types[typeName(t)] != nil:
			f = field{Type: "object", fields: a.fields(typeName(t), status)}
		case !ok:
			a.fault("the type %s is new", typeName(t))
		}
		return &f
	}
}

// exports gives the path in ARM's JSON of each value that operatorSpec.configMaps can name.
func (a *api) exports(kindName string, v *version) map[string]string {
	method := a.crd.methods[kindName+".ExportKubernetesConfigMaps"]
	paths := map[string]string{}
	if method == nil {
		return paths
	}
	for node := range ast.Preorder(method) {
		call, ok := node.(*ast.CallExpr)
		if !ok || typeName(call.Fun) != "collector.AddValue" {
			continue
		}
		names, _ := a.jsonPath(kindName, call.Args[0])
		steps, ok := a.jsonPath(kindName, call.Args[1])
		if !ok {
			a.fault("the export %v is not a field of the status", names)
			continue
		}
		var wire []string
		fields := v.status
		for _, step := range steps[1:] {
			f := named(fields, step)
			wire, fields = append(wire, f.wire()), f.fields
		}
		paths[names[len(names)-1]] = strings.Join(wire, "/")
	}
	return paths
}

// jsonPath turns an expression such as account.Status.Endpoint into JSON names.
func (a *api) jsonPath(typ string, e ast.Expr) (names []string, ok bool) {
	for _, goName := range strings.Split(typeName(e), ".")[1:] {
		m, ok := a.crd.member(typ, goName)
		if !ok {
			return nil, false
		}
		names, typ = append(names, m.jsonName), typeName(m.typ)
	}
	return names, len(names) > 1
}
