package google

import (
	"slices"

	"github.com/tenon-iac/tenon/internal/sandbox/sim"
)

// origin says how much the sandbox knows of a resource that another one names.
type origin int

const (
	// made is a resource that a client made here, so all its settings and grants are known.
	made origin = iota
	// outside is one that someone else may have made, with grants of its own.
	outside
	// absent is one that the configuration declares, and that is not there.
	absent
)

func madeHere(tx *sim.Tx, service, name string) bool {
	return tx.Has(objectKey(service, name)) && !tx.IsAssumed(objectKey(service, name))
}

// originOf also makes the stand-in for a resource that the configuration only names.
func (r *request) originOf(service, name string) origin {
	if service != resourceManager && name != "" {
		r.assumeIfMissing(service, name)
	}
	switch {
	case madeHere(r.Tx, service, name):
		return made
	case service != resourceManager && name != "" && !r.Has(objectKey(service, name)) && r.at(service, name).declared():
		return absent
	}
	return outside
}

// accountFromOutside reports whether an address is of a user's account that was
// not made here. It may hold roles that the sandbox cannot see.
func accountFromOutside(tx *sim.Tx, email string) bool {
	name, users := accountName(email)
	return users && !madeHere(tx, iam, name)
}

func accountMadeHere(tx *sim.Tx, email string) bool {
	name, users := accountName(email)
	return users && madeHere(tx, iam, name)
}

// declares reports whether a resource of a type may have a value for an argument.
func (r *request) declares(typeName, argument, value string) bool {
	return slices.ContainsFunc(r.Declared.MakesOf(typeName), func(b sim.Block) bool { return r.Declared.MayName(b.Arguments[argument], value) })
}

// indexKey holds a fact that is no resource, and that may outlive those it is about.
func indexKey(kind, name string) string { return "google/index/" + kind + "/" + name }
