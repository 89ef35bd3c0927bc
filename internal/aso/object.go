// Package aso gives Azure Service Operator manifests their meaning: a table of
// kinds, and one Step that brings an object's Azure resource nearer to its spec.
//
// It knows no cluster. The operator and "tenon manifest" each supply a Resolver
// and store what Step changes in the object.
package aso

import (
	"bytes"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"
)

// The finalizer and the annotations, by ASO's names.
const (
	Prefix               = "serviceoperator.azure.com/"
	Finalizer            = Prefix + "finalizer"
	PolicyAnnotation     = Prefix + "reconcile-policy"
	CredentialAnnotation = Prefix + "credential-from"
	// IDAnnotation is written by Step and never read by it: it would survive
	// in a renamed copy of an object, and aim the copy's deletion at the original.
	IDAnnotation = Prefix + "resource-id"
)

// The Kubernetes kinds that objects depend on besides those of the table.
const (
	ConfigMap = "ConfigMap"
	Secret    = "Secret"
	Namespace = "Namespace"
)

// Key names an object. Kind is a KindID, so it holds the group and never a version.
type Key struct{ Kind, Namespace, Name string }

func (k Key) String() string {
	return label(k.Kind) + " " + strings.TrimPrefix(k.Namespace+"/"+k.Name, "/")
}

// Object is a manifest with its status. Numbers in it are json.Number.
type Object struct {
	APIVersion string         `json:"apiVersion"`
	Kind       string         `json:"kind"`
	Metadata   Metadata       `json:"metadata"`
	Spec       map[string]any `json:"spec"`
	Status     Status         `json:"status"`
}

// Metadata is the part of Kubernetes' metadata that Step uses.
type Metadata struct {
	Name              string            `json:"name"`
	Namespace         string            `json:"namespace,omitempty"`
	UID               string            `json:"uid,omitempty"`
	Generation        int64             `json:"generation,omitempty"`
	DeletionTimestamp string            `json:"deletionTimestamp,omitempty"`
	Labels            map[string]string `json:"labels,omitempty"`
	Annotations       map[string]string `json:"annotations,omitempty"`
	Finalizers        []string          `json:"finalizers,omitempty"`
	OwnerReferences   []OwnerReference  `json:"ownerReferences,omitempty"`
}

// OwnerReference ties an object's life to another's.
type OwnerReference struct {
	APIVersion         string `json:"apiVersion"`
	Kind               string `json:"kind"`
	Name               string `json:"name"`
	UID                string `json:"uid"`
	Controller         *bool  `json:"controller,omitempty"`
	BlockOwnerDeletion *bool  `json:"blockOwnerDeletion,omitempty"`
}

// Decode reads an object from a JSON document, such as an unstructured object's.
func Decode(document map[string]any) (*Object, error) {
	text, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	o := &Object{}
	return o, unmarshal(text, o)
}

func unmarshal(text []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// Key names the object.
func (o *Object) Key() Key { return o.sibling(KindIn(o.APIVersion, o.Kind), o.Metadata.Name) }

// KindIn is the KindID of an object with an apiVersion and a kind.
func KindIn(apiVersion, kind string) string {
	group, _ := path.Split(apiVersion)
	return KindID(strings.TrimSuffix(group, "/"), kind)
}

// served is the object's kind and the spec of its version, each nil if tenon has none.
func (o *Object) served() (*Kind, *Field) {
	k := KindByID(o.Key().Kind)
	if k == nil {
		return nil, nil
	}
	return k, k.Spec(path.Base(o.APIVersion))
}

// sibling names another object in the same namespace, beyond which nothing refers.
func (o *Object) sibling(kind, name string) Key { return Key{kind, o.Metadata.Namespace, name} }

// Deleting reports whether the object's deletion has been asked for.
func (o *Object) Deleting() bool { return o.Metadata.DeletionTimestamp != "" }

// Clone is a copy that Step may change. It shares the spec, which Step only reads.
func (o *Object) Clone() *Object {
	c := *o
	c.Metadata.Annotations = maps.Clone(o.Metadata.Annotations)
	c.Metadata.Finalizers = slices.Clone(o.Metadata.Finalizers)
	c.Metadata.OwnerReferences = slices.Clone(o.Metadata.OwnerReferences)
	return &c
}

// Reference is an owner reference to the object, at the version that is stored.
// An object of ASO's is read in that version, which is none of tenon's.
func (o *Object) Reference() OwnerReference {
	r := OwnerReference{APIVersion: o.APIVersion, Kind: o.Kind, Name: o.Metadata.Name, UID: o.Metadata.UID}
	if k := KindByID(o.Key().Kind); slices.Contains(k.Versions, path.Base(o.APIVersion)) {
		r.APIVersion = k.Group + "/" + k.Stored()
	}
	return r
}
